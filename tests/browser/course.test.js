// The sample course, built and opened from files.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { SCREENS, assertAccessible, assertFits, openAllFolds, samples, scratch, turnlint, visit, write } from "./support.js";

turnlint("build", join(samples, "course"), "-o", "site");
const site = pathToFileURL(join(scratch, "site/")).href;
const pages = readdirSync(join(scratch, "site"), { recursive: true }).filter((name) => name.endsWith(".html"));
const REPAIR = "1-how-a-run-works/2-fix-a-failing-test.html";

const open = (name, options, use) => visit(site + name, { mayLoad: (url) => url.startsWith(site), ...options }, use);
const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

for (const screen of SCREENS) {
  test(`every page is accessible and fits at ${screen.viewport.width} px, ${screen.colorScheme}`, async () => {
    assert.equal(pages.length, 12);
    await open("index.html", screen, async (page) => {
      for (const name of pages) {
        await page.goto(site + name);
        await openAllFolds(page);
        await assertAccessible(page);
        await assertFits(page);
        assert.ok(await page.evaluate(() => [...document.images].every((image) => image.naturalWidth > 0)));
      }
      await page.getByRole("searchbox").fill("test");
      await page.locator(".search-results a").first().waitFor();
      await assertAccessible(page);
      await assertFits(page);
    });
  });
}

test("the index leads through every lesson and back, with scripts off", () =>
  open("index.html", { javaScriptEnabled: false }, async (page) => {
    const titles = await page.locator(".contents li a").allTextContents();
    assert.equal(titles.length, 8);
    assert.ok(await page.getByRole("searchbox").isHidden());
    await page.locator("[rel=next]").click();
    for (const [index, title] of titles.entries()) {
      const isPart = await page.locator(".contents").count();
      if (isPart) await page.locator("[rel=next]").click();
      assert.equal(isPart, Number([0, 3, 7].includes(index)), title);
      await heading(page, title);
      assert.match(await page.locator(".eyebrow").textContent(), new RegExp(`^Lesson ${index + 1} of 8 · `));
      await page.locator(".pager a").last().click();
    }
    await heading(page, "Reading an agent's work");
    await page.goBack();
    for (let presses = 0; presses < 2; presses++) await page.locator("[rel=prev]").click();
    await heading(page, titles.at(-2));
  }));

test("search finds a passage from any page, by keyboard", () =>
  open(REPAIR, {}, async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("SIGNALS exit");
    await page.getByText("1 lesson found").waitFor();
    assert.deepEqual(await page.locator(".search-results b mark").allTextContents(), ["signals"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(/1-a-claim-is-not-proof\.html\?q=.*#two-signals$/);
  }));

test("search puts titles first, takes any text, and gives no solution away", () =>
  open("index.html", {}, async (page) => {
    const box = page.getByRole("searchbox");
    await box.fill("steps");
    assert.equal(await page.locator(".search-results b").first().textContent(), "5. Out of steps");
    for (const words of ["pipefail", "<img src=x> (["]) {
      await box.fill(words);
      await page.getByText("No lessons found").waitFor();
      await box.press("Escape");
      await page.locator(".search-results").waitFor({ state: "hidden" });
    }
  }));

for (const javaScriptEnabled of [true, false]) {
  test(`steps and hints stay hidden until asked for, scripts ${javaScriptEnabled ? "on" : "off"}`, () =>
    open(REPAIR, { javaScriptEnabled }, async (page) => {
      const [step, hint] = [page.locator("#step-5"), page.getByText("Which version of the file")];
      if (javaScriptEnabled) await page.getByRole("button", { name: "Expand all" }).click();
      assert.deepEqual([await step.isVisible(), await hint.isVisible()], [false, false]);
      await page.getByText("Reveal", { exact: true }).click();
      assert.deepEqual([await step.isVisible(), await hint.isVisible()], [true, false]);
      await page.locator(".hint > summary").press("Enter");
      assert.ok(await hint.isVisible());
    }));
}

test("a link in the prose opens the step behind a question", () =>
  open(REPAIR, {}, async (page) => {
    await page.locator(".exercise").getByRole("link", { name: "step 6" }).click();
    await page.locator("#step-6").waitFor();
  }));

test("compared runs stand side by side on a desktop, and one under the other on a phone", async () => {
  for (const [width, areBeside] of [[1280, true], [390, false]]) {
    await open("2-when-a-run-goes-wrong/4-two-ways-to-green.html", { viewport: { width, height: 800 } }, async (page) => {
      const [careful, hasty] = await Promise.all(["#run-1-step-5", "#run-2-step-3"].map((id) => page.locator(id).boundingBox()));
      assert.equal(careful.y === hasty.y, areBeside);
      assert.ok(careful.width > 320 && hasty.width > 320);
    });
  }
});

test("scripts and styles speak the course's language", () => {
  turnlint("init", "polish");
  const found = '{ one = "{count} lekcja", few = "{count} lekcje", other = "{count} lekcji" }';
  const strings = `step-through = "Krok po kroku"\nstepper-place = "Krok {number} z {total}"\nshow = "Pokaż"\nsearch-found = ${found}`;
  write("polish/turnlint.toml", `[course]\nlanguage = "pl"\n[strings]\n${strings}`);
  write("polish/02.md", "---\ntitle: Drugi test\n---\n");
  turnlint("build", "polish", "-o", "polish-site");
  const folder = pathToFileURL(join(scratch, "polish-site/")).href;
  return visit(`${folder}01-fix-a-failing-test.html`, { mayLoad: (url) => url.startsWith(folder) }, async (page) => {
    assert.match(await page.locator(".aid > summary").evaluate((it) => getComputedStyle(it, "::after").content), /Pokaż/);
    await page.getByRole("searchbox").fill("test");
    await page.getByText("2 lekcje").waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Krok po kroku" }).click();
    await page.getByText("Krok 1 z 6").waitFor();
  });
});
