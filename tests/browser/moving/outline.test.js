// The outline of a long run: its marks, its filters, and going from failure to failure.
import assert from "node:assert/strict";
import { test } from "node:test";

import { long } from "../recordings.js";
import { SCREENS, assertAccessible, assertFits, assertInView, render, visit, write } from "../support.js";

const withStray = [...long.slice(0, -1), { role: "tool", tool_call_id: "gone", content: "Stray words." }, long.at(-1)];
const url = render(write("long.json", withStray));
const [DESKTOP, PHONE] = [SCREENS[0], SCREENS[3]];

const shownSteps = (page) => page.locator(".step:visible").evaluateAll((steps) => steps.map((it) => it.id).join(" "));

test("the outline lists every task, and the current one's steps with their targets and marks", () =>
  visit(url, DESKTOP, async (page) => {
    const outline = page.getByRole("navigation", { name: "Steps" });
    await assertInView(outline.getByRole("link", { name: "Task 3 Do job 3" }));
    await outline.getByRole("link", { name: "Task 2" }).click();
    await assertInView(page.locator("#task-2"));
    await assertInView(outline.getByRole("link", { name: /^42 bash fare2.py ?Changed files$/ }));
    assert.ok(await outline.getByRole("link", { name: /^80 bash pytest ?Ran tests 1 test failed$/ }).isVisible());
    assert.ok(await outline.locator("[href='#step-79']").isHidden());
    await assertAccessible(page);
  }));

for (const screen of [DESKTOP, PHONE]) {
  const width = `at ${screen.viewport.width} px`;
  const openOutline = (page) => screen === PHONE && page.getByRole("button", { name: /^Steps/ }).click();

  test(`filters leave the steps of one kind, and a link to another clears them, ${width}`, () =>
    visit(url, screen, async (page) => {
      await openOutline(page);
      for (const [name, steps] of [
        ["Tests 3", "step-20 step-50 step-80"],
        ["Failures 2", "step-20 step-80"],
        ["Flaws 1", ""],
        ["Edits 3", "step-12 step-42 step-72"],
      ]) {
        await page.getByRole("button", { name }).click();
        assert.equal(await shownSteps(page), steps);
        assert.equal(await page.locator(".outline [href^='#step-']:visible").count(), Number(name.at(-1)) - Number(!steps));
        if (!steps) assert.ok(await page.getByText("Stray words.").isVisible());
      }
      await assertAccessible(page);
      await assertFits(page);
      await page.reload();
      assert.equal(await shownSteps(page), "step-12 step-42 step-72");
      await page.locator("#verdict").getByRole("link", { name: "step 20" }).click();
      await assertInView(page.locator("#step-20"));
    }));

  test(`next and previous failure go round, by button and by key, ${width}`, () =>
    visit(url, screen, async (page) => {
      await openOutline(page);
      await page.getByRole("button", { name: "Next failure" }).click();
      await assertInView(page.locator("#step-20"));
      await assertInView(page.getByText("assert cause_1"));
      for (const [key, id] of [["n", 80], ["n", 20], ["p", 80], ["p", 20]]) {
        await page.keyboard.press(key);
        await assertInView(page.locator(`#step-${id}`));
      }
    }));

  test(`the outline is a key away from anywhere, and a Tab from the start, ${width}`, () =>
    visit(url, screen, async (page) => {
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await assertInView(page.locator(".outline :focus"));
      await page.keyboard.press("Escape");
      await page.getByRole("link", { name: "2 failed" }).click();
      await page.keyboard.press("o");
      await assertInView(page.locator(".outline [href='#step-20']:focus"));
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await assertInView(page.locator("#step-21 .result"));
    }));
}

test("counts in the header and paths in the verdict lead to their steps", () =>
  visit(url, DESKTOP, async (page) => {
    await page.getByRole("link", { name: "2 failed" }).click();
    await assertInView(page.locator("#step-20"));
    await page.locator("#verdict--3").getByRole("link", { name: "src/fare3.py" }).click();
    await assertInView(page.locator("#step-72[data-changed='src/fare3.py']"));
  }));
