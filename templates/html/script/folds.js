/* global t, all, button */
/* exported addCopyButton, expandAll, openFoldsForPrint */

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

/** @param {HTMLElement} toggle */
function expandAll(toggle) {
  const expanding = toggle.textContent === t("expand-all");
  /* Questions and hints are left out, so that expanding all gives no answer away. */
  for (const fold of all(".turnlint :is(.run details:not(.raw), .fold)")) fold.toggleAttribute("open", expanding);
  toggle.textContent = expanding ? t("collapse-all") : t("expand-all");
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
