/* global t, all, make, button, linked, topOf */
/* exported markInOutline, setFilter, goToFailure, startOutline */

/** Each link of the outline, by the element that it leads to. @type {Map<Element, HTMLElement>} */
const outlineLinks = new Map();
/** The mark that steps must have to be shown, or "" for all. */
let stepFilter = "";

/** @param {string} mark */
const marked = (mark) => [...outlineLinks].filter(([, link]) => link.closest("li")?.classList.contains(mark));

/** How far down the window the ringed stop is, if it is in view. */
const ringInView = () => all(".turnlint .current").map(topOf).find((top) => top > 0 && top < innerHeight);

/** @param {Element} element */
function markInOutline(element) {
  const link = outlineLinks.get(element);
  if (!link) return;
  for (const other of all(".outline [aria-current]")) other.ariaCurrent = null;
  link.ariaCurrent = "step";
  /* The list must not move under the pointer. */
  if (!link.matches(".outline:hover *")) centre(link);
}

/** Scrolls the lists around a link of the outline to it. @param {Element} link */
function centre(link) {
  for (let list = link.closest("ol"); list; list = list.parentElement?.closest("ol") ?? null) {
    list.scrollBy(0, topOf(link) - topOf(list) - list.clientHeight / 2);
  }
}

/** Shows only the steps with this mark, in the outline and on the page. @param {string} mark */
function setFilter(mark) {
  stepFilter = mark;
  document.body.classList.toggle("filtering", mark !== "");
  for (const element of all(".turnlint .kept")) element.classList.remove("kept");
  for (const element of marked(mark).flat()) element.classList.add("kept");
  for (const choice of all(".outline [data-mark]")) choice.ariaPressed = String(choice.dataset.mark === mark);
  for (const opener of all(".open-outline")) opener.dataset.filter = all(".outline [aria-pressed=true]")[0]?.textContent ?? "";
}

/** Goes to the next failure, or with -1 to the one before. After the last comes the first. @param {number} direction */
function goToFailure(direction) {
  const failures = direction > 0 ? marked("failure") : marked("failure").reverse();
  if (stepFilter !== "failure") setFilter("");
  const here = ringInView() ?? 0;
  (failures.find(([step]) => (topOf(step) - here) * direction > 1) ?? failures[0])?.[1].click();
}

/** Makes the filters, and the buttons that go from one failure to the next. */
function outlineTools() {
  const names = { edit: t("filter-edits"), test: t("filter-tests"), failure: t("filter-failures"), flaw: t("filter-flaws") };
  const tools = make("div", "filters");
  for (const [mark, name] of Object.entries(names).filter(([kind]) => marked(kind).length)) {
    const choice = button(`${name} ${marked(mark).length}`, () => {
      /* The step nearest to the reader stays where it is, if it is in view. */
      const shown = marked(mark).map(([step]) => step);
      const near = shown.find((step) => topOf(step) > 0) ?? shown.at(-1);
      const top = near && topOf(near);
      setFilter(stepFilter === mark ? "" : mark);
      if (near && top) scrollBy(0, topOf(near) - (top > 0 && top < innerHeight - 80 ? top : 72));
    });
    choice.prepend(Object.assign(make("i", mark), { ariaHidden: "true" }));
    Object.assign(choice, { ariaPressed: "false" }).dataset.mark = mark;
    tools.append(choice);
  }
  const previous = Object.assign(button("↑", () => goToFailure(-1)), { title: t("previous-failure") + " (p)", ariaLabel: t("previous-failure") });
  const next = Object.assign(button(t("next-failure") + " ↓", () => goToFailure(1)), { title: t("next-failure") + " (n)" });
  if (marked("failure").length) tools.append(make("p", "", previous, next));
  return tools;
}

/** @param {HTMLElement} outline */
function startOutline(outline) {
  const watcher = new IntersectionObserver((changes) => {
    const seen = changes.find((change) => change.isIntersecting);
    if (seen && !ringInView() && !all(".stepper")[0]) markInOutline(seen.target);
  }, { rootMargin: "-8% 0px -50%" });
  for (const link of all("a", outline)) {
    const target = linked(link.getAttribute("href"));
    if (!target) continue;
    outlineLinks.set(target, link);
    watcher.observe(target);
    link.addEventListener("click", () => outline.popover && outline.hidePopover());
  }
  outline.classList.toggle("long", outlineLinks.size > 40 && all("ol ol", outline).length > 1);
  if (outlineLinks.size > 7) all("ol", outline)[0]?.before(outlineTools());
  outline.addEventListener("toggle", () => {
    const [link] = [...all("[aria-current]", outline), ...all("a", outline)].filter((it) => it.checkVisibility());
    if (!link || !outline.matches(":popover-open")) return;
    link.focus();
    centre(link);
  });
}
