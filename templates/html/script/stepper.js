/* global t, all, make, button, linked, topOf, unfold, ring, outlineLinks, markInOutline, setFilter */
/* exported stepper */

/** Walks through the stops of a page: its steps, questions, verdicts and later tasks. @param {HTMLElement} root */
function stepper(root) {
  const stops = all(".turnlint :is(.step[id], .ask, .verdict[id], .verdict ~ .user[id]):not(.compare *)");
  const steps = stops.filter((stop) => stop.matches(".step"));
  /** The index of the current stop, or -1 while not stepping. */
  let at = -1;
  const place = make("output", "");
  const back = Object.assign(button("←", () => move(-1)), { ariaLabel: t("previous-step") });
  const next = button(t("next") + " →", () => move(1));
  const bar = Object.assign(make("nav", "stepper", back, place, next, button(t("stop-stepping"), leave)), { ariaLabel: t("step-through") });

  /** Shows the page up to a stop, or all of it for -1. @param {number} index */
  function show(index) {
    const stop = stops[index];
    at = stop ? index : -1;
    for (const hidden of all(".turnlint .ahead")) hidden.classList.remove("ahead");
    for (let holder = stop; holder && at < stops.length - 1 && !holder.matches("main, .turnlint"); holder = holder.parentElement ?? root) {
      for (let later = holder.nextElementSibling; later; later = later.nextElementSibling) later.classList.add("ahead");
    }
    for (const [target, link] of outlineLinks) link.classList.toggle("later", Boolean(target.closest(".ahead")));
    root.classList.toggle("stepping", at >= 0);
    root.classList.toggle("unfinished", at >= 0 && at < stops.length - 1);
    if (!stop) return bar.remove();
    if (!bar.isConnected) root.append(bar);
    ring(stop);
    unfold(stop);
    markInOutline(stop);
    const values = { number: all(".count", stop)[0]?.textContent, position: steps.indexOf(stop) + 1, total: steps.length };
    const counted = values.number === String(values.position) ? t("stepper-place", values) : t("stepper-place-in-excerpt", values);
    place.textContent = values.position ? counted : all(".label", stop)[0]?.textContent ?? "";
    back.ariaDisabled = String(at === 0);
    next.ariaDisabled = String(at === stops.length - 1);
  }

  /** @param {number} index */
  function go(index) {
    const stop = stops[index];
    if (!stop) return;
    show(index);
    if (stop.id) history.replaceState(history.state, "", "#" + stop.id);
    /* What leads up to the stop is new too, so the view starts there, as far as the stop stays in it. */
    const before = stops[index - 1];
    const lead = before && !before.contains(stop) ? before.getBoundingClientRect().bottom : topOf(before ?? stop.closest(".run") ?? stop);
    const room = innerHeight - 90 - stop.offsetHeight;
    scrollBy(0, topOf(stop) - Math.min(Math.max(topOf(stop) - lead + 64, room / 2), innerHeight - 150));
  }

  /** @param {number} direction */
  const move = (direction) => go(at + (stops[at + direction]?.matches(".ask[open]") ? 2 : 1) * direction);

  function start() {
    setFilter("");
    go(Math.max(0, stops.findIndex((stop) => stop === linked(location.hash))));
    next.focus({ preventScroll: true });
  }

  function leave() {
    stops[at]?.querySelector("summary")?.focus({ preventScroll: true });
    show(-1);
    ring();
  }

  /** Goes on from where a link leads, if that is a stop or is not yet shown. @param {HTMLElement} target */
  function follow(target) {
    if (at < 0 || !(stops.includes(target) || target.closest(".ahead:not(.footnotes)"))) return;
    const index = stops.findIndex((stop) => stop === target || target.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING);
    show(index < 0 ? stops.length - 1 : index);
  }

  const keys = { ArrowRight: () => move(1), ArrowLeft: () => move(-1), Escape: leave };
  return { steps, keys, start, show, follow, at: () => at };
}
