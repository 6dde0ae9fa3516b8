// A course of 129 lessons: its index, its list of lessons and its search.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { long } from "../recordings.js";
import { SCREENS, assertAccessible, assertFits, assertInView, assertStaysAt, scratch, topOf, turnlint, visit, write } from "../support.js";

const PROSE = {
  7: "The agent’s café is open.\n\nRun cargo test, and go on.",
  8: "에이전트는 테스트를 실행합니다. Then go test it.",
  9: "An ordinary 96 in the text.",
};
const part = (number) => `${Math.ceil(number / 12)}-part-${"abcdefghijk"[Math.ceil(number / 12) - 1]}`;
const path = (number) => `${part(number)}/${number}-lesson`;
const lesson = (number, text = PROSE[number]) => {
  const run = number === 96 ? "recording: ../run.json\n" : "";
  write(`big/${path(number)}.md`, `---\ntitle: Topic ${"abcdefghijkl"[(number - 1) % 12]}\n${run}---\n${text ?? "Plain words."}\n\n[First](../${path(1)}.md)\n`);
};
write("big/run.json", long);
write("big/2-part-b/index.md", "---\ntitle: Tools\n---\nA quokka lives here.\n");
for (let number = 1; number <= 129; number++) lesson(number);
turnlint("build", "big", "-o", "big-site");

const site = pathToFileURL(join(scratch, "big-site/")).href;
const open = (name, screen, use) => visit(`${site}${name}.html`, { mayLoad: (url) => url.startsWith(site), ...screen }, use);
const [DESKTOP, PHONE] = [SCREENS[0], SCREENS[3]];
const hits = (page) => page.locator(".search-results a");

async function search(page, query, status) {
  await page.getByRole("searchbox").fill(query);
  await page.getByRole("status").getByText(status).waitFor();
}

for (const screen of [DESKTOP, PHONE]) {
  const width = `at ${screen.viewport.width} px`;

  test(`the index opens on its parts ${width}`, () =>
    open("index", screen, async (page) => {
      await assertInView(page.locator("#part-3"));
      assert.ok(await page.evaluate(() => document.documentElement.scrollHeight < 2.2 * innerHeight));
      await page.getByText("Lessons 13–24").click();
      await assertInView(page.locator("#part-2").getByRole("link", { name: "Topic a" }));
      await assertAccessible(page);
      await assertFits(page);
    }));

  test(`every lesson lists the others, with its own in view, ${width}`, () =>
    open(path(128), screen, async (page) => {
      if (screen === PHONE) await page.getByRole("button", { name: "All lessons" }).click();
      const list = page.getByRole("navigation", { name: "All lessons" });
      await assertInView(list.locator("[aria-current=page]", { hasText: "128" }));
      await assertAccessible(page);
      await list.getByText("Tools").click();
      await list.getByRole("link", { name: "14 Topic b" }).click();
      await assertInView(page.getByText("Lesson 14 of 129"));
    }));

  test(`the breadcrumb leads to a part's page, or to its place in the index, ${width}`, () =>
    open(path(14), screen, async (page) => {
      await page.getByRole("navigation", { name: "Course" }).getByRole("link", { name: "Tools" }).click();
      await assertInView(page.getByText("A quokka lives here."));
      await page.goto(`${site}${path(100)}.html`);
      await page.getByRole("navigation", { name: "Course" }).getByRole("link", { name: "Part i" }).click();
      await assertInView(page.locator("#part-9").getByRole("link", { name: "Topic d" }));
    }));

  test(`a hit in a folded step is opened and shown ${width}`, () =>
    open("index", screen, async (page) => {
      await search(page, '"line 150 of" notes-3-7', "1 lesson found");
      assert.match(await hits(page).textContent(), /^96\. Topic l › Step 68/);
      await assertAccessible(page);
      await search(page, '"line 150 of"', "1 lesson found");
      await hits(page).nth(1).click();
      await page.waitForURL(/#step-2$/);
      await page.waitForFunction(() => {
        const [hit] = CSS.highlights.get("search") ?? [];
        const { top, left, height } = hit?.getBoundingClientRect() ?? {};
        return height && document.elementFromPoint(left + 2, top + 2)?.closest("#step-2 details details") && String(hit) === "line 150 of";
      });
    }));
}

test("a hit in the model's words, under no heading, is shown", () =>
  open("index", DESKTOP, async (page) => {
    await search(page, '"job 3 is over"', "1 lesson found");
    await page.keyboard.press("Enter");
    await page.waitForURL(/96-lesson/);
    await assertInView(page.getByText("Job 3 is over."));
  }));

test("Next and Previous pass through a part's own page", () =>
  open(path(12), DESKTOP, async (page) => {
    for (const [link, text] of [["next", "A quokka"], ["next", "Lesson 13 of"], ["prev", "A quokka"], ["prev", "Lesson 12 of"]]) {
      await page.locator(`[rel=${link}]`).click();
      await assertInView(page.getByText(text));
    }
  }));

test("Back from another lesson returns to the same words, with the same folds open", () =>
  open(path(96), DESKTOP, async (page) => {
    await page.locator("#step-70 > details > summary").click();
    const top = await topOf(page.locator("#step-70 .result"));
    await page.locator(".sidebar").getByRole("link", { name: "95 Topic k" }).click();
    await page.getByText("Lesson 95 of").waitFor();
    await page.evaluate(() => history.back());
    await assertStaysAt(page.locator("#step-70 .result"), top);
  }));

test("search finds numbers, phrases, any apostrophe, Korean and a part's prose", () =>
  open(path(1), DESKTOP, async (page) => {
    for (const [query, status, first] of [
      ["96", "2 lessons found", /^96\. /],
      ["agent's cafe", "1 lesson found", /^7\. /],
      ["go test", "2 lessons found", /^7\. /],
      ["“go test”", "1 lesson found", /^8\. /],
      ["타스트", "No lessons found"],
      ["테스트".normalize("NFD"), "1 lesson found", /^8\. /],
      ["lesson 96", "2 lessons found", /^96\. /],
      ["quokka", "1 lesson found", /^Tools/],
    ]) {
      await search(page, query, status);
      if (first) assert.match(await hits(page).first().textContent(), first, query);
    }
  }));

test("every hit can be reached by keyboard, and typing goes on from a hit", () =>
  open(path(96), DESKTOP, async (page) => {
    const summary = page.locator("#step-70 > details > summary");
    await summary.focus();
    const top = await topOf(summary);
    await page.keyboard.press("/");
    await page.keyboard.type("plain");
    await page.getByText("126 lessons found").waitFor();
    for (let press = 0; press < 126; press++) await page.keyboard.press("ArrowDown");
    await assertInView(page.locator(".search-results a:focus", { hasText: "129. " }));
    await page.keyboard.type("x");
    assert.equal(await page.getByRole("searchbox").inputValue(), "plainx");
    await page.keyboard.press("Escape");
    assert.ok(await summary.evaluate((it) => it === document.activeElement));
    await assertStaysAt(summary, top);
  }));

test("a new build's words are found after a reload", () =>
  open("index", DESKTOP, async (page) => {
    const address = () => page.locator("script[src]").getAttribute("src");
    await search(page, "wombat", "No lessons found");
    const before = await address();
    lesson(9, `${PROSE[9]} A wombat.`);
    turnlint("build", "big", "-o", "big-site");
    await page.reload();
    await search(page, "wombat", "1 lesson found");
    assert.notEqual(await address(), before);
  }));
