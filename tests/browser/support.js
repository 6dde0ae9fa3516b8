// Runs turnlint, opens its pages in a browser, and watches what they do.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";
import esr from "playwright-firefox-esr";

export const samples = fileURLToPath(new URL("../../samples/", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "turnlint-"));

/** Desktop and phone, light and dark. */
export const SCREENS = [1280, 390].flatMap((width) =>
  ["light", "dark"].map((colorScheme) => ({ viewport: { width, height: 800 }, colorScheme })),
);

/** Playwright drives an ordinary Firefox through WebDriver BiDi. Later versions use commands that Firefox ESR lacks. */
const isFirefox = process.env.ENGINE === "firefox";
/** Turns off the back-forward cache. Playwright waits for ever on a page that comes from it. */
const firefoxUserPrefs = { "browser.sessionhistory.max_total_viewers": 0 };
const browser = await (isFirefox
  ? esr._bidiFirefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX, firefoxUserPrefs })
  : chromium.launch({ executablePath: process.env.CHROMIUM }));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** In Firefox, Playwright reads a page with `eval`, so those pages get a policy that allows it. */
function themed(args) {
  if (!isFirefox || !["render", "build", "serve"].includes(args[0])) return args;
  const page = readFileSync(join(samples, "../templates/html/page.html"), "utf8");
  write("look/html/page.html", page.replace("{{ policy }}", `{{ policy | replace("script-src", "script-src 'unsafe-eval'") }}`));
  return [...args, "--templates", join(scratch, "look")];
}

export function turnlint(...args) {
  return execFileSync(process.env.TURNLINT, themed(args), { cwd: scratch, encoding: "utf8", stdio: "pipe" });
}

/** Writes a file in the scratch folder, as JSON unless it is text, and gives its path. */
export function write(name, content) {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

let rendered = 0;

/** The address of a recording's page. */
export function render(recording, ...args) {
  const path = join(scratch, `page-${++rendered}.html`);
  turnlint("render", recording, "-o", path, ...args);
  return pathToFileURL(path).href;
}

/**
 * Calls `use` with the open page. Fails if the page logs an error or asks for an address that
 * `mayLoad` does not accept; such a request is never sent. Other options are Playwright's.
 */
export async function visit(url, { mayLoad = () => false, ...options }, use) {
  const context = await browser.newContext({ ...SCREENS[0], ...options });
  context.setDefaultTimeout(10_000);
  const trouble = [];
  await context.route("**", (route) => {
    const address = route.request().url();
    if (address === url.split("#")[0] || mayLoad(address)) return route.continue();
    trouble.push(`request for ${address}`);
    return route.abort();
  });
  const page = await context.newPage();
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  try {
    await page.goto(url);
    await use(page);
    assert.deepEqual(trouble, []);
  } finally {
    await context.close();
  }
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const said = violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`),
  );
  assert.deepEqual(said, []);
}

export async function assertFits(page) {
  const spare = await page.evaluate(() => innerWidth - document.documentElement.scrollWidth);
  assert.ok(spare >= 0, `the page scrolls ${-spare} px sideways`);
}

/** The distance from the top of the window to an element. */
export const topOf = (locator) => locator.evaluate((element) => Math.round(element.getBoundingClientRect().top));

/** Waits until the start of an element is in the window, with nothing in front of it. */
export async function assertInView(locator) {
  const isSeen = (element) => {
    const [{ top, left, width, height }] = [...element.getClientRects(), {}];
    const front = height && document.elementFromPoint(left + Math.min(width / 2, 30), top + Math.min(height / 2, 10));
    return Boolean(front) && element.contains(front);
  };
  await until(() => locator.evaluate(isSeen), `${locator} is not in view`);
}

/** Waits until an element is `top` pixels from the top of the window. */
export function assertStaysAt(locator, top) {
  return until(async () => Math.abs((await topOf(locator)) - top) <= 2, `${locator} is not at ${top} px`);
}

export async function until(isTrue, message) {
  for (let tries = 0; !(await isTrue()); tries++) {
    assert.ok(tries < 100, message);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** Starts `serve`, and gives the process with the address that it prints. */
export async function serve(context, folder, port = 0) {
  const server = spawn(process.env.TURNLINT, themed(["serve", folder, "--port", port]), { cwd: scratch });
  context.after(() => server.kill());
  for await (const line of createInterface(server.stdout)) {
    const home = line.match(/http:\S+/)?.[0];
    if (!home) continue;
    server.stdout.resume();
    return { server, home };
  }
  assert.fail("the server did not start");
}

/** Opens the folds. A raw copy hides its prose, so it stays shut unless `selector` names it. */
export function openAllFolds(page, selector = "details:not(.raw)") {
  return page.evaluate((wanted) => document.querySelectorAll(wanted).forEach((fold) => (fold.open = true)), selector);
}
