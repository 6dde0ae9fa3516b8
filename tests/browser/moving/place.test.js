// The reader's place: stepping, reloading and going back.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { delegating, long } from "../recordings.js";
import { SCREENS, assertAccessible, assertInView, assertStaysAt, render, samples, topOf, visit, write } from "../support.js";

const requests = render(join(samples, "course/recordings/fix-fare.jsonl"));
const tasks = render(write("long.json", long));

const place = (page) => page.locator(".stepper output").textContent();
const ringed = (page) =>
  page.evaluate(() => [...document.querySelectorAll("main [id]")].filter((it) => getComputedStyle(it).outlineStyle === "solid").map((it) => it.id));

async function step(page, presses) {
  await page.getByRole("button", { name: "Step through" }).click();
  for (let press = 0; press < presses; press++) await page.keyboard.press("ArrowRight");
}

for (const screen of [SCREENS[0], SCREENS[2]]) {
  const width = `at ${screen.viewport.width} px`;

  test(`a reload stays at the step, still stepping, ${width}`, () =>
    visit(tasks, screen, async (page) => {
      await step(page, 5);
      const top = await topOf(page.locator("#step-6"));
      await page.reload();
      await assertStaysAt(page.locator("#step-6"), top);
      assert.equal(await place(page), "Step 6 of 90");
      assert.ok(await page.locator("#step-7").isHidden());
      await page.keyboard.press("ArrowRight");
      await assertInView(page.locator("#step-7"));
      await assertAccessible(page);
    }));

  test(`a reload keeps opened folds and the text in view ${width}`, () =>
    visit(`${tasks}#step-2`, screen, async (page) => {
      for (const number of [40, 41, 42]) await page.locator(`#step-${number} > details > summary`).click();
      await page.mouse.wheel(0, 300);
      await page.waitForTimeout(300);
      const top = await topOf(page.locator("#step-42 .result"));
      await page.reload();
      await assertStaysAt(page.locator("#step-42 .result"), top);
    }));

  test(`Back returns to where a link was followed ${width}`, () =>
    visit(`${tasks}#step-3`, screen, async (page) => {
      const link = page.locator("#verdict--2").getByRole("link", { name: "bash" }).first();
      await link.scrollIntoViewIfNeeded();
      const top = await topOf(link);
      await link.click();
      await assertInView(page.locator("#step-31 .result"));
      await page.evaluate(() => history.back());
      await assertStaysAt(link, top);
      await page.evaluate(() => history.forward());
      await assertInView(page.locator("#step-31"));
    }));

  test(`stepping shows each request's heading with its step, and then the verdict, ${width}`, () =>
    visit(requests, screen, async (page) => {
      await step(page, 0);
      for (const number of [1, 3, 5, 6]) {
        while (!(await place(page)).startsWith(`Step ${number} `)) await page.keyboard.press("ArrowRight");
        await assertInView(page.locator(`#step-${number}`));
        await assertInView(page.locator(`.request:has(~ #step-${number}, ~ * #step-${number})`).last());
      }
      assert.ok(await page.locator("#verdict").isHidden());
      await page.keyboard.press("ArrowRight");
      assert.equal(await place(page), "Verdict");
      await assertInView(page.locator("#verdict"));
    }));
}

test("stepping rings one step, and shows no later outcome", () =>
  visit(`${tasks}#step-18`, {}, async (page) => {
    const failure = page.locator(".outline [href='#step-20'] .sign");
    assert.deepEqual(await ringed(page), ["step-18"]);
    await step(page, 1);
    assert.deepEqual(await ringed(page), ["step-19"]);
    for (const outcome of [failure, page.locator(".facts .badge").first(), page.getByText("2 failed")]) assert.ok(await outcome.isHidden());
    await page.keyboard.press("ArrowRight");
    await assertInView(failure);
  }));

test("stepping stops at a verdict and at the next task", () =>
  visit(`${tasks}#step-30`, {}, async (page) => {
    await step(page, 1);
    await assertInView(page.getByText("Job 1 is over."));
    await page.keyboard.press("ArrowRight");
    assert.equal(await place(page), "Task 2");
    await assertInView(page.locator("#task-2"));
  }));

test("stepping goes on in a subagent's work, and Back returns to the call", () =>
  visit(render(write("delegating.jsonl", delegating)), {}, async (page) => {
    await step(page, 1);
    await page.getByRole("link", { name: "conversation 2", exact: true }).click();
    await assertInView(page.locator("#conversation-2"));
    assert.equal(await place(page), "Step 1 · 4 of 5");
    await page.keyboard.press("ArrowRight");
    await assertInView(page.locator("#step-2--2"));
    await page.evaluate(() => history.back());
    await page.getByText("Step 2 of 5").waitFor();
    await assertInView(page.getByRole("link", { name: "conversation 2", exact: true }));
  }));

test("stepping asks a question before it shows the answer", () => {
  write("asking/run.json", long);
  const blocks = ["steps: 19", "steps: 20\nask: Will they pass?"].map((yaml) => `\`\`\`turnlint\n${yaml}\n\`\`\`\n`);
  return visit(render(write("asking/a.md", `---\nrecording: run.json\n---\n${blocks.join("\n")}`)), {}, async (page) => {
    await step(page, 1);
    await assertInView(page.getByText("Will they pass?"));
    assert.ok(await page.locator("#step-20").isHidden());
    await page.keyboard.press("ArrowRight");
    await assertInView(page.locator("#step-20"));
  });
});
