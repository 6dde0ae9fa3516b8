/* Conveniences on top of a page that is complete without them. */
(() => {
  "use strict";

  /** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
  const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));

  /** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
  const make = (tag, className, ...children) => {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  };

  /** @type {(text: string, act: (button: HTMLElement) => void) => HTMLElement} */
  const button = (text, act) => {
    const element = make("button", "button", text);
    element.setAttribute("type", "button");
    element.addEventListener("click", () => act(element));
    return element;
  };

  /** @param {Element} element */
  function unfold(element) {
    for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      fold.open = true;
    }
    if (element.matches(".step")) element.querySelector("details")?.setAttribute("open", "");
  }

  /** @param {HTMLElement} listing */
  function addCopyButton(listing) {
    const copy = button("Copy", () => {
      const text = all("pre", listing).map((part) => part.textContent).join("").replace(/\n$/, "");
      navigator.clipboard.writeText(text).then(() => "Copied", () => "Not copied").then((outcome) => {
        copy.textContent = outcome;
        setTimeout(() => (copy.textContent = "Copy"), 1500);
      });
    });
    copy.classList.add("copy");
    copy.setAttribute("aria-live", "polite");
    listing.append(copy);
  }

  /** @param {Element} step */
  function markInOutline(step) {
    const [link] = all(`.turnlint .outline a[href="#${step.id}"]`);
    document.querySelector(".outline [aria-current]")?.removeAttribute("aria-current");
    link?.setAttribute("aria-current", "step");
    link?.closest("nav")?.scrollTo({ top: link.offsetTop - innerHeight / 2 });
  }

  /** @param {HTMLElement} toggle */
  function expandAll(toggle) {
    const expanding = toggle.textContent === "Expand all";
    /* Questions and hints are the reader's to open. */
    const folds = ".turnlint :is(.run details, .fold:has(> summary > b))";
    for (const fold of all(folds)) fold.toggleAttribute("open", expanding);
    toggle.textContent = expanding ? "Collapse all" : "Expand all";
  }

  /** @type {(steps: HTMLElement[], root: HTMLElement) => {toggle: HTMLElement, follow: (target: Element) => void}} */
  function stepper(steps, root) {
    let at = -1;
    const place = make("output", "");
    const back = button("←", () => go(at - 1));
    const next = button("Next →", () => go(at + 1));
    const bar = make("nav", "stepper", back, place, next, button("Done", leave));
    bar.setAttribute("aria-label", "Step through");
    back.setAttribute("aria-label", "Previous step");
    const toggle = button("Step through", () => {
      root.append(bar);
      go(Math.max(0, steps.findIndex((step) => "#" + step.id === location.hash)));
      next.focus({ preventScroll: true });
    });

    function clear() {
      for (const marked of all(".turnlint :is(.ahead, .step.current)")) marked.classList.remove("ahead", "current");
    }

    function leave() {
      clear();
      bar.remove();
      steps[at]?.querySelector("summary")?.focus();
      at = -1;
    }

    /** @param {number} index */
    function go(index) {
      const step = steps[index];
      if (!step) return;
      at = index;
      clear();
      step.classList.add("current");
      /* What comes next stays hidden, until the last step of a run shows how it ended. */
      if (steps[at + 1]?.closest(".run") === step.closest(".run")) {
        for (const start of [step, step.closest(".together"), step.closest(".run")]) {
          for (let later = start?.nextElementSibling; later; later = later.nextElementSibling) later.classList.add("ahead");
        }
      }
      unfold(step);
      markInOutline(step);
      const number = step.querySelector(".count")?.textContent;
      place.textContent = number === String(at + 1) ? `Step ${number} of ${steps.length}` : `Step ${number} · ${at + 1} of ${steps.length}`;
      back.setAttribute("aria-disabled", String(at === 0));
      next.setAttribute("aria-disabled", String(at === steps.length - 1));
      history.replaceState(null, "", "#" + step.id);
      step.scrollIntoView({ block: step.offsetHeight > innerHeight * 0.6 ? "start" : "center" });
    }

    addEventListener("keydown", (event) => {
      const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (at < 0 || typing || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (event.key === "ArrowRight") go(at + 1);
      else if (event.key === "ArrowLeft") go(at - 1);
      else if (event.key === "Escape") leave();
      else return;
      event.preventDefault();
      event.stopPropagation();
    }, true);

    /** @param {Element} target */
    function follow(target) {
      const index = steps.findIndex((step) => step === target);
      if (at >= 0 && index >= 0) go(index);
      else if (target.closest(".ahead")) leave();
    }
    return { toggle, follow };
  }

  /** @param {HTMLElement[]} steps */
  function trackOutline(steps) {
    const watcher = new IntersectionObserver((changes) => {
      const seen = changes.find((change) => change.isIntersecting);
      if (seen && !document.querySelector(".turnlint .stepper")) markInOutline(seen.target);
    }, { rootMargin: "-8% 0px -50%" });
    for (const step of steps) watcher.observe(step);
  }

  function openFoldsForPrint() {
    /** @type {HTMLElement[]} */
    let folded = [];
    addEventListener("beforeprint", () => {
      folded = all(".turnlint details:not([open])");
      for (const fold of folded) fold.toggleAttribute("open", true);
    });
    addEventListener("afterprint", () => folded.forEach((fold) => fold.removeAttribute("open")));
  }

  function start() {
    const [root] = all(".turnlint");
    /* Each fragment on a page brings this script along. */
    if (!root || root.dataset.started) return;
    root.dataset.started = "yes";
    const steps = all(".turnlint .step[id]");
    const walk = stepper(steps, root);
    const [first] = all(".turnlint :is(.facts, .ask, .run:has(.step))");
    if (first && steps.length > 1) {
      const controls = make("div", "controls", walk.toggle, button("Expand all", expandAll));
      const main = root.querySelector(":scope > .layout > main");
      if (main && innerWidth > 700) main.prepend(controls);
      else if (first.matches(".facts")) first.after(controls);
      else first.before(controls);
    }
    if (navigator.clipboard) all(".turnlint .listing").forEach(addCopyButton);
    /** @param {string} hash */
    const arrive = (hash) => {
      const target = document.getElementById(hash.slice(1));
      if (!target?.closest(".turnlint")) return;
      unfold(target);
      walk.follow(target);
      target.scrollIntoView();
    };
    addEventListener("hashchange", () => arrive(location.hash));
    /* A second click on the same link changes no hash. */
    addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a");
      if (link && link.getAttribute("href") === location.hash) arrive(location.hash);
    });
    arrive(location.hash);
    trackOutline(steps);
    openFoldsForPrint();
  }

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
