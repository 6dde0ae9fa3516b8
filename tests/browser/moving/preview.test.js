// A course under `serve`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { long } from "../recordings.js";
import { assertAccessible, assertInView, assertStaysAt, serve, topOf, visit, write } from "../support.js";

const filler = (name) => Array.from({ length: 25 }, (_, index) => `${name} paragraph ${index}.`).join("\n\n");
const findings = (page) => page.getByRole("complementary", { name: "Findings" });
const open = (home, use) => visit(`${home}a.html`, { mayLoad: (url) => url.startsWith(home) }, use);

test("a save shows the edited words, and moves and shuts nothing else", async (context) => {
  const save = ({ opening = "", question = "Will they pass?", hint = "Look twice.", steps = "18-20" }) => {
    const block = `\`\`\`turnlint\nsteps: ${steps}\nask: ${question}\n\`\`\``;
    write("live/a.md", `---\nrecording: run.json\n---\n${opening}\n\n${filler("Early")}\n\n${block}\n\n## Hint\n\n${hint}\n\n## More\n\n${filler("Late")}\n`);
  };
  write("live/run.json", long);
  save({});
  const { home } = await serve(context, "live");
  await open(home, async (page) => {
    for (const fold of [".ask > summary", "#step-18 .more", ".hint > summary"]) await page.locator(fold).click();
    const heading = page.getByRole("heading", { name: "Hint" });
    await heading.evaluate((it) => it.scrollIntoView({ block: "center" }));
    const top = await topOf(heading);
    for (const [edit, sign] of [
      [() => save({ hint: "Look three times." }), page.getByText("Look three times.")],
      [() => write("live/b.md", "---\ntitle: Another\n---\n"), page.locator("[rel=next]")],
      [() => save({ hint: "Look again.", question: "Sure?", opening: filler("New") }), page.getByText("New paragraph 0.")],
      [() => save({ steps: "17-20" }), page.locator("#step-17")],
    ]) {
      edit();
      await sign.waitFor({ state: "attached" });
      await assertStaysAt(heading, top);
      await assertInView(page.locator(".hint p"));
      assert.ok(await page.locator("#step-18").getByText("line 150 of").isVisible());
    }
  });
});

test("findings appear over the last good build", async (context) => {
  const save = (text) => write("failing/a.md", `---\ntitle: New\n---\n${text}\n`);
  save("First words.");
  const { home } = await serve(context, "failing");
  await open(home, async (page) => {
    save("Second words. [<b>gone</b>](gone.md)");
    await findings(page).getByText("[<b>gone</b>](gone.md)").waitFor();
    assert.match(await findings(page).textContent(), /The build failed.*a\.md:4/s);
    assert.ok(await page.locator("main").getByText("First words.").isVisible());
    await assertAccessible(page);
    save("First words.");
    await findings(page).waitFor({ state: "hidden" });
  });
});

test("the page says when a file is left out, and when the preview has stopped", async (context) => {
  write("signs/a.md", "---\ntitle: A\n---\n");
  const { server, home } = await serve(context, "signs");
  await open(home, async (page) => {
    write("signs/b.md", "# No front matter\n");
    await assertInView(findings(page).getByText("b.md has no front matter"));
    page.removeAllListeners("console");
    server.kill();
    await once(server, "exit");
    await assertInView(findings(page).getByText("The preview has stopped."));
    await assertAccessible(page);
    await serve(context, "signs", new URL(home).port);
    await assertInView(findings(page).getByText("b.md has no front matter"));
  });
});
