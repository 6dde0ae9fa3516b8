/* global t, all, make, button, linked, isOwnPage, unfold, ring, addCopyButton, expandAllButton, openFoldsForPrint */
/* global markInOutline, setFilter, goToFailure, startOutline, stepper, keepPlace */

function startPage() {
  const [root] = all(".turnlint");
  /* Each fragment on a page includes this script, so run only once. */
  if (!root || root.dataset.started) return;
  for (const each of all(".turnlint")) each.dataset.started = "yes";
  const walk = stepper(root);
  const [first] = all(".turnlint :is(.facts, .ask, .calls, .run:has(.step))");
  if (first && walk.steps.length > 1) {
    const controls = make("div", "controls", button(t("step-through"), walk.start), expandAllButton());
    const main = root.querySelector(":scope > .layout > main");
    if (main && innerWidth > 700) main.prepend(controls);
    else if (first.matches(".facts")) first.after(controls);
    else first.before(controls);
  }
  if (navigator.clipboard) all(".turnlint .listing").forEach(addCopyButton);
  const [outline] = all(".turnlint .outline");
  if (outline) startOutline(outline);
  openFoldsForPrint();

  function arrive() {
    const target = linked(location.hash);
    if (!target?.closest(".turnlint")) return;
    unfold(target);
    if (target.matches(".part")) all("details", target)[0]?.setAttribute("open", "");
    if (!target.checkVisibility()) setFilter("");
    if (walk.at() < 0) ring(target);
    walk.follow(target);
    markInOutline(target);
    target.scrollIntoView();
  }
  keepPlace(walk, arrive);
  addEventListener("click", (event) => {
    /* A link to the current hash adds nothing to the history, and starts no event. */
    if (!(event.target instanceof Element) || event.target.closest("a")?.getAttribute("href") !== location.hash) return;
    event.preventDefault();
    arrive();
  });

  const pageKeys = { n: () => goToFailure(1), p: () => goToFailure(-1), o: () => outline?.popover && outline.showPopover() };
  addEventListener("keydown", (event) => {
    /** @type {Record<string, () => unknown>} */
    const keys = { ...(isOwnPage() && pageKeys), ...(walk.at() >= 0 && !all(":popover-open")[0] && walk.keys) };
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, [contenteditable], [role=search]");
    if (!keys[event.key] || isTyping || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    keys[event.key]?.();
    event.preventDefault();
    event.stopPropagation();
  }, true);
}

if (document.readyState === "loading") addEventListener("DOMContentLoaded", startPage);
else startPage();
