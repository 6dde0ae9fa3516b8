/* Optional enhancements: the page is fully readable without this script. */
/* exported t, all, button, linked, topOf, isOwnPage, unfold, ring */

/** @type {(key: string, values?: Record<string, unknown>) => string} */
const t = (key, values = {}) => String(Reflect.get(window, "turnlintStrings")[key]).replace(/{(\w+)}/g, (_, name) => String(values[name]));

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
const make = (tag, className, ...children) => {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
};

/** @type {(text: string, act: () => void) => HTMLElement} */
const button = (text, act) => {
  const element = make("button", "button", text);
  element.setAttribute("type", "button");
  element.onclick = () => act();
  return element;
};

/** Finds the element that a hash such as `#step-3` names. @type {(hash?: string | null) => HTMLElement | undefined} */
const linked = (hash) => {
  const id = hash?.slice(1) ?? "";
  try {
    return document.getElementById(decodeURIComponent(id)) ?? undefined;
  } catch {
    return undefined;
  }
};

/** @param {Element} element */
const topOf = (element) => element.getBoundingClientRect().top;

/** False in another site's page, whose keys and scrolling are its own. */
const isOwnPage = () => document.body.matches(".turnlint");

/** Opens the folds around an element, and a step's own. @param {Element} element */
function unfold(element) {
  for (let fold = element.parentElement?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  if (!element.matches(".ask")) (element.matches(".step") ? element.firstElementChild : element)?.closest("details")?.setAttribute("open", "");
}

/** Marks the one element that the reader has come to. @param {Element} [element] */
function ring(element) {
  for (const other of all(".turnlint .current")) other.classList.remove("current");
  element?.classList.add("current");
}
