import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { repeating, varied } from "./recordings.js";
import {
  SCREENS,
  assertAccessible,
  assertFits,
  assertInView,
  openAllFolds,
  render,
  samples,
  turnlint,
  visit,
  write,
} from "./support.js";

const pages = {
  course: render(join(samples, "fix-slug.jsonl")),
  flawed: render(join(samples, "flawed.camel.json")),
  varied: render(write("varied.json", varied)),
};

for (const [name, url] of Object.entries(pages)) {
  for (const screen of SCREENS) {
    test(`the ${name} page is accessible at ${screen.viewport.width} px, ${screen.colorScheme}`, () =>
      visit(url, screen, async (page) => {
        await assertFits(page);
        await assertAccessible(page);
        for (const selector of [undefined, ".raw"]) {
          await openAllFolds(page, selector);
          await assertFits(page);
          await assertAccessible(page);
        }
      }));
  }
}

for (const screen of [SCREENS[0], SCREENS[3]]) {
  test(`stepping through works by keyboard at ${screen.viewport.width} px`, () =>
    visit(pages.varied, screen, async (page) => {
      const place = page.locator(".stepper output");
      await page.getByRole("button", { name: "Step through" }).press("Enter");
      assert.equal(await place.textContent(), "Step 1 of 8");
      for (const key of ["ArrowLeft", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) {
        await page.keyboard.press(key);
      }
      assert.equal(await place.textContent(), "Step 3 of 8");
      assert.equal(new URL(page.url()).hash, "#step-3");
      assert.ok(await page.getByText("line 300 of the log").isVisible());
      assert.ok(await page.locator("#step-4").isHidden());
      await assertFits(page);
      await assertAccessible(page);
      await page.keyboard.press("Escape");
      assert.ok(await page.locator("#verdict").isVisible());
      assert.ok(await page.evaluate(() => document.activeElement.matches("#step-3 summary")));
    }));
}

test("a link to a folded step opens it, and stepping starts there", () =>
  visit(`${pages.varied}#step-2`, {}, async (page) => {
    assert.ok(await page.locator("#step-2 .result").isVisible());
    assert.ok(await page.locator("#step-3 .result").isHidden());
    await page.getByRole("button", { name: "Step through" }).click();
    assert.equal(await page.locator(".stepper output").textContent(), "Step 2 of 8");
    await page.locator(".outline a[href='#step-3']").click();
    await page.getByText("Step 3 of 8").waitFor();
    await page.locator(".outline a[href='#verdict']").click();
    await page.locator("#verdict").waitFor();
  }));

test("everything expands and collapses", () =>
  visit(pages.course, {}, async (page) => {
    await page.getByRole("button", { name: "Expand all" }).click();
    assert.equal(await page.locator("details:not([open], .raw)").count(), 0);
    await page.getByRole("button", { name: "Collapse all" }).click();
    assert.equal(await page.locator("details[open]").count(), 0);
  }));

test("copying takes the folded lines too", () =>
  visit(`${pages.varied}#step-3`, { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    await page.locator("#step-3 .terminal .copy").click();
    await page.getByText("Copied").waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(copied, varied.find((message) => message.tool_call_id === "c3").content);
  }));

test("without scripts there is no dead button, and folds open by hand and in print", () =>
  visit(pages.varied, { javaScriptEnabled: false }, async (page) => {
    const [first, middle] = [1, 150].map((n) => page.locator("#step-3 pre", { hasText: `line ${n} of` }));
    assert.equal(await page.locator("button:not([popovertarget])").count(), 0);
    assert.ok(await first.isHidden());
    await page.locator("#step-3 > details > summary").click();
    assert.ok((await first.isVisible()) && (await middle.isHidden()));
    await page.emulateMedia({ media: "print" });
    const foldsThatHide = await page.evaluate(
      () => [...document.querySelectorAll("details:not(.raw) > :not(summary)")].filter((part) => !part.checkVisibility()).length,
    );
    assert.equal(foldsThatHide, 0);
  }));

test("a model's Markdown can be read raw, without scripts", () =>
  visit(pages.varied, { javaScriptEnabled: false }, async (page) => {
    const message = page.locator(".message.model");
    await message.getByText("Raw", { exact: true }).click();
    assert.ok(await message.getByText("### Plan").isVisible());
    assert.ok(await message.locator("table").isHidden());
  }));

test("a wide table scrolls, and breaks no word", () =>
  visit(pages.varied, SCREENS[2], async (page) => {
    assert.ok(await page.locator(".model .wide").evaluate((box) => box.scrollWidth > box.clientWidth));
    const lines = await page.locator(".model th").first().evaluate((cell) => {
      const word = new Range();
      word.setStart(cell.firstChild, 0);
      word.setEnd(cell.firstChild, "column".length);
      return word.getClientRects().length;
    });
    assert.equal(lines, 1);
  }));

test("in print the task comes before the first page ends, however long the instructions are", () => {
  const instructions = { role: "system", content: "Obey.\n\n".repeat(2000) };
  return visit(render(write("instructed.json", [instructions, ...varied])), {}, async (page) => {
    await page.emulateMedia({ media: "print" });
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    await assertInView(page.locator("#task-1"));
  });
});

test("print is dark on light, whatever the screen is", () =>
  visit(pages.varied, { colorScheme: "dark" }, async (page) => {
    await page.emulateMedia({ media: "print" });
    for (const selector of ["h1", ".terminal pre"]) {
      const colour = await page.locator(selector).first().evaluate((part) => getComputedStyle(part).color);
      assert.ok(colour.match(/\d+/g).every((channel) => channel < 60), `${selector} is ${colour}`);
    }
  }));

test("planted markup is shown and does nothing", () => {
  const planted =
    '</title></script>"><img planted src=x onerror="document.title=1"><script planted>document.title=1</script>' +
    "\n\n<style planted>*{display:none}</style>\n\n[a](javascript:void(0)) ![b](https://img.invalid/b.png)";
  return visit(render(write("planted.json", repeating(planted))), {}, async (page) => {
    await openAllFolds(page);
    assert.equal(await page.locator("[planted], main img, main script, a[href^=javascript]").count(), 0);
    assert.ok(await page.locator(".answer .prose").getByText("<style planted>").isVisible());
    assert.notEqual(await page.title(), "1");
  });
});

test("the content security policy refuses any other script", () =>
  visit(pages.course, {}, async (page) => {
    page.removeAllListeners("console");
    const ran = await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      return window.ran ?? false;
    });
    assert.equal(ran, false);
  }));

test("a style sheet with no rules for the outline's drawer leaves it beside the run", () => {
  const style = ".layout { display: grid; grid-template-columns: 700px 200px } .outline { display: block; position: sticky; top: 0 }";
  write("plain/html/style.css", style);
  return visit(render(join(samples, "fix-slug.jsonl"), "--templates", "plain"), {}, async (page) => {
    assert.ok((await page.locator(".outline").boundingBox()).x >= 700);
    assert.ok(await page.locator(".open-outline").isHidden());
  });
});

test("fragments leave their host page alone", () => {
  const fragment = turnlint("render", join(samples, "fix-slug.jsonl"), "--fragment");
  const own = '<p id="own" class="label badge step">Mine</p>';
  const styleOf = (page) =>
    page.evaluate(() =>
      ["body", "#own"].map((selector) => {
        const { color, backgroundColor, font, margin, border } = getComputedStyle(document.querySelector(selector));
        return [color, backgroundColor, font, margin, border];
      }),
    );
  const host = (name, more) => pathToFileURL(write(name, `<!doctype html><meta charset="utf-8">${own}${more}`)).href;
  return visit(host("bare.html", ""), {}, (bare) =>
    visit(host("host.html", fragment + fragment), {}, async (page) => {
      assert.deepEqual(await styleOf(page), await styleOf(bare));
      assert.equal(await page.getByRole("button", { name: "Step through" }).count(), 1);
    }),
  );
});
