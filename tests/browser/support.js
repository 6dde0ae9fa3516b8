// Runs turnlint, opens its pages in Chromium, and watches what they do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const samples = fileURLToPath(new URL("../../samples/", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "turnlint-"));

/** Desktop and phone, light and dark. */
export const SCREENS = [1280, 390].flatMap((width) =>
  ["light", "dark"].map((colorScheme) => ({ viewport: { width, height: 800 }, colorScheme })),
);

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function turnlint(...args) {
  return execFileSync(process.env.TURNLINT, args, { cwd: scratch, encoding: "utf8", stdio: "pipe" });
}

/** Writes a file in the scratch folder, as JSON unless it is text, and gives its path. */
export function write(name, content) {
  const path = join(scratch, name);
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

export function openAllFolds(page) {
  return page.evaluate(() => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
}
