// The index that `render --out-dir` writes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { assertAccessible, assertFits, samples, scratch, SCREENS, turnlint, visit } from "./support.js";

turnlint("render", samples, "--out-dir", "runs");
const index = pathToFileURL(join(scratch, "runs/index.html")).href;
const mayLoad = (address) => address.startsWith("file:");
const rows = (page) => page.locator("tbody tr:visible");
const steps = async (page) => (await rows(page).locator("[data-label=Steps]").allTextContents()).map(Number);

test("the index is accessible and fits each screen", async () => {
  for (const screen of SCREENS) {
    await visit(index, screen, async (page) => {
      await assertAccessible(page);
      await assertFits(page);
    });
  }
});

test("without scripts it has every run and no dead control", async () => {
  await visit(index, { javaScriptEnabled: false }, async (page) => {
    const listed = JSON.parse(turnlint("list", samples, "--format", "json")).runs;
    assert.deepEqual(await steps(page), listed.map((run) => run.steps));
    assert.equal(await page.locator("button, input, select").count(), 0);
  });
});

test("a heading sorts down, up, and back to the order of the files", async () => {
  await visit(index, {}, async (page) => {
    const first = await steps(page);
    const rising = first.toSorted((a, b) => a - b);
    for (const expected of [rising.toReversed(), rising, first]) {
      await page.getByRole("button", { name: "Steps" }).click();
      assert.deepEqual(await steps(page), expected);
    }
  });
});

test("words and a verdict filter it, also after a visit to a run", async () => {
  await visit(index, { mayLoad }, async (page) => {
    const total = await rows(page).count();
    await page.getByRole("combobox").selectOption("The recording contradicts the claim");
    assert.deepEqual(await rows(page).locator(".badge").allTextContents(), ["The recording contradicts the claim"]);
    await page.getByRole("combobox").selectOption("");
    await page.getByRole("searchbox").fill("SLUG course");
    assert.equal(await page.getByRole("status").textContent(), `1 of ${total} shown`);
    await rows(page).getByRole("link").click();
    await page.waitForURL(/fix-slug\.html$/);
    await page.goBack();
    assert.equal(await rows(page).count(), 1);
  });
});
