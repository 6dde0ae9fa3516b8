/* global all, topOf, isOwnPage, ring, stepFilter, setFilter */
/* exported keepPlace */

/* A browser restores a distance from the top, which is wrong once a fold or the text has changed. */
/** @typedef {{ folds: [string, string, boolean][], blocks: [string, number][], y: number, stop: number, ringed?: string, filter: string }} Place */

/** Names elements so that they can be found again after an edit. @type {(selector: string, name: (element: HTMLElement) => unknown) => Map<string, HTMLElement>} */
function named(selector, name) {
  const [found, counts] = [new Map(), new Map()];
  for (const element of all(selector)) {
    const key = String(name(element));
    counts.set(key, (counts.get(key) ?? 0) + 1);
    found.set(key + counts.get(key), element);
  }
  return found;
}

/** Keeps the reader's place for each entry of the history. `arrive` is called for a new one. @type {(walk: ReturnType<typeof stepper>, arrive: () => void) => void} */
function keepPlace(walk, arrive) {
  /** @param {Element} element */
  const within = (element) => element.closest("main [id]")?.id;
  const folds = named(".turnlint details", (fold) => [fold.className, within(fold) ?? all("[id]", fold)[0]?.id]);
  /* A fold whose name has changed is still the second of three hints, say. */
  const kinds = [...folds.values()].map((fold) => fold.className);
  const counts = new Map([...new Set(kinds)].map((kind) => [kind, kinds.filter((it) => it === kind).length]));
  const ranked = named(".turnlint details", (fold) => [fold.className, counts.get(fold.className), ""]);
  const ranks = [...ranked.keys()];
  const startsOpen = new Set(all(".turnlint details[open]"));
  const blocks = () => named("main :is(h1, h2, h3, p, li, tr, pre, summary)", (block) => [within(block), block.textContent?.slice(0, 40)]);
  let key = "";

  function save() {
    const shown = isOwnPage() ? [...blocks()].filter(([, block]) => block.checkVisibility()) : [];
    const first = shown.findLastIndex(([, block]) => topOf(block) <= 0);
    /** @type {Place} */
    const place = {
      folds: [...folds].flatMap(([name, fold], index) => (fold.hasAttribute("open") === startsOpen.has(fold) ? [] : [[name, ranks[index] ?? "", !startsOpen.has(fold)]])),
      /* Any one block may be the one that is edited. */
      blocks: first < 0 ? [] : [0, -1, 1, -2, 2].flatMap((offset) => shown.slice(first + offset).slice(0, 1)).map(([name, block]) => [name, topOf(block)]),
      y: scrollY,
      stop: walk.at(),
      ringed: all(".turnlint .current")[0]?.id,
      filter: stepFilter,
    };
    try {
      sessionStorage.setItem(key, JSON.stringify(place));
      if (isOwnPage()) history.scrollRestoration = "manual";
    } catch {
      /* Storage is turned off, so the browser's own guess stands. */
    }
  }

  /** @param {Place} place */
  function restore(place) {
    setFilter(place.filter);
    ring(document.getElementById(place.ringed ?? "") ?? undefined);
    walk.show(place.stop);
    for (const [name, rank, isOpen] of place.folds) {
      (folds.get(name) ?? ranked.get(rank))?.toggleAttribute("open", isOpen);
    }
    if (!isOwnPage()) return;
    const present = blocks();
    const [name = "", top = 0] = place.blocks.find(([it]) => present.get(it)?.checkVisibility()) ?? [];
    const block = present.get(name);
    scrollTo(0, block ? scrollY + topOf(block) - top : place.y);
  }

  function enter() {
    const known = history.state?.turnlint;
    key = known ?? "turnlint-" + Math.random();
    if (!known) {
      history.replaceState({ ...history.state, turnlint: key }, "");
      arrive();
      return save();
    }
    try {
      restore(JSON.parse(sessionStorage.getItem(key) ?? ""));
    } catch {
      arrive();
    }
  }

  enter();
  /* An image has no height until it has loaded. */
  const start = scrollY;
  addEventListener("load", () => all("main img")[0] && scrollY === start && enter());
  /* Firefox scrolls to a link's target before it says that the entry has changed. */
  let isSaved = false;
  addEventListener("click", ({ target }) => {
    isSaved = target instanceof Element && target.closest("a") !== null;
    if (isSaved) save();
  }, true);
  addEventListener("popstate", () => {
    if (!isSaved || history.state?.turnlint) save();
    isSaved = false;
    enter();
  });
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", () => document.hidden && save());
}
