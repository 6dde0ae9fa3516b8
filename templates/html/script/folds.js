/* global t, all, button */
/* exported addCopyButton, expandAllButton, openFoldsForPrint */

/** @param {HTMLElement} listing */
function addCopyButton(listing) {
  const copy = button(t("copy"), () => {
    const text = all("pre", listing).map((part) => part.textContent).join("").replace(/\n$/, "");
    navigator.clipboard.writeText(text).then(() => t("copied"), () => t("not-copied")).then((outcome) => {
      copy.textContent = outcome;
      setTimeout(() => (copy.textContent = t("copy")), 1500);
    });
  });
  copy.classList.add("copy");
  copy.ariaLive = "polite";
  listing.append(copy);
}

/** Makes the button that opens every fold, or shuts them if all are open. */
function expandAllButton() {
  /* Questions and hints are left out, so that expanding all gives no answer away. */
  const folds = all(".turnlint :is(.run details:not(.raw), .fold)");
  const isAnyShut = () => folds.some((fold) => !fold.hasAttribute("open"));
  const label = () => (toggle.textContent = isAnyShut() ? t("expand-all") : t("collapse-all"));
  const toggle = button(t("expand-all"), () => {
    const opens = isAnyShut();
    for (const fold of folds) fold.toggleAttribute("open", opens);
    label();
  });
  addEventListener("toggle", label, true);
  return toggle;
}

/** Opens the folds that the style sheet prints, for a browser that cannot do so with styles alone. */
function openFoldsForPrint() {
  /** @type {HTMLElement[]} */
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all(".turnlint details:not([open], .raw, .setup)");
    for (const fold of folded) fold.toggleAttribute("open", true);
  });
  addEventListener("afterprint", () => folded.forEach((fold) => fold.removeAttribute("open")));
}
