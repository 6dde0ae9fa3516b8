// Added to each page by `turnlint serve`: reloads it after a build, and shows that build's findings.
(() => {
  "use strict";

  /** @typedef {{ build: string, report: string, failed: boolean }} Status */

  const POLL_MS = 400;
  const STOPPED = "The preview has stopped.";
  const shownBuild = document.currentScript?.dataset.build;
  const panel = document.createElement("aside");
  const fold = panel.appendChild(document.createElement("details"));
  const title = fold.appendChild(document.createElement("summary"));
  const report = fold.appendChild(document.createElement("pre"));
  let shownStatus = "";

  panel.id = "turnlint-findings";
  panel.hidden = true;
  panel.setAttribute("aria-label", "Findings");
  panel.style.cssText = `position: fixed; inset: auto 0 0; z-index: 100; padding: 10px 20px;
    color: #f2f3f5; background: #1b1d23; border-top: 4px solid; font: 15px/1.5 system-ui, sans-serif`;
  title.style.cssText = "cursor: pointer; font-weight: 600; padding: 4px 0";
  report.style.cssText = `max-height: 50vh; overflow: auto; margin: 8px 0 0; padding: 0; border: 0;
    color: inherit; background: none; white-space: pre; font: 13px/1.45 ui-monospace, monospace`;
  report.tabIndex = 0;
  document.body.append(panel);

  /** @type {(status: Status, headline?: string) => void} */
  function show(status, headline) {
    const kept = status.build ? " This page is from the last good one." : "";
    const hasWarnings = /^warning/m.test(status.report);
    const built = hasWarnings ? "Built, with warnings." : "Built, but a file is left out.";
    title.textContent = headline ?? (status.failed ? `The build failed.${kept}` : built);
    report.textContent = status.report;
    panel.style.borderColor = status.failed ? "#ff7b72" : "#f0c060";
    panel.hidden = !status.report;
    fold.open = status.failed || !hasWarnings;
  }

  async function poll() {
    try {
      const text = await (await fetch("/.turnlint/status")).text();
      const status = /** @type {Status} */ (JSON.parse(text));
      if (status.build !== shownBuild) {
        location.reload();
        return;
      }
      if (text !== shownStatus) show(status);
      shownStatus = text;
      setTimeout(poll, POLL_MS);
    } catch {
      // The server may be started again.
      if (shownStatus !== STOPPED) show({ build: "", report: "Run `turnlint serve` again, and this page will follow.", failed: true }, STOPPED);
      shownStatus = STOPPED;
      setTimeout(poll, 5 * POLL_MS);
    }
  }

  void poll();
})();
