// Lessons and fragments inside real mdBook and MkDocs sites.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { repeating, varied } from "./recordings.js";
import { assertInView, openAllFolds, scratch, turnlint, visit, write } from "./support.js";

const CODE = '<img planted src=x>\n\n[a](javascript:planted)\n\n{{#include private.txt}}\n\n--8<-- "private.txt"\n\n  {{ 6 * 7 }} {% if x %} &amp; \\<';
const TEXT = [
  "<marquee planted>Tag</marquee> `<img planted src=x>` `{{#include private.txt}}` costs $5 to $6 in D:\\a\\_b",
  "{{#include private.txt}}",
  '--8<-- "private.txt"',
  "**Bold**{: planted='yes' }\n{: planted='yes' }",
  '!!! note "planted"',
  '```rust\ncompile_error!("it ran");\n```',
  '```\ncompile_error!("it ran");\n```',
  '```edition2021\ncompile_error!("it ran");\n```',
  `- In a list:\n\n  \`\`\`html\n${CODE.replace(/^/gm, "  ")}\n  \`\`\``,
].join("\n\n");
const LESSON = "---\ntitle: One\nrecording: RUN\n---\nSee [step 2](#step-2) and https://example.com/a_b.\n\n```turnlint\n```\n\n## Hint\n\nLook *twice*.\n";
const recording = repeating(TEXT);

const run = (program, ...args) => execFileSync(program, args, { cwd: scratch, stdio: "pipe" });

/** Opens a page of a built site. The site's own scripts may complain about `file:` addresses. */
function open(path, use) {
  return visit(pathToFileURL(join(scratch, path)).href, { mayLoad: (url) => url.startsWith("file:") }, async (page) => {
    page.removeAllListeners("console");
    await use(page);
  });
}

async function assertInert(page, area) {
  await openAllFolds(page);
  assert.equal(await page.locator(`${area} :is([planted], marquee, img, a[href^=javascript], .admonition)`).count(), 0);
  assert.ok(!(await page.locator("body").textContent()).includes("PRIVATE"));
  const text = await page.locator(area).textContent();
  assert.ok(text.includes("<marquee planted>Tag</marquee>") && text.includes("D:\\a\\_b"), text);
  return text;
}

function book(name, settings) {
  write(`${name}/book.toml`, `[book]\ntitle = "Book"\n${settings}`);
  write(`${name}/src/SUMMARY.md`, "- [One](one.md)\n");
  write(`${name}/src/private.txt`, "PRIVATE");
}

for (const order of ["before", "after"]) {
  test(`mdBook runs and includes nothing of a recording, with turnlint ${order} its links`, () => {
    book(order, `[preprocessor.turnlint]\ncommand = '"${process.env.TURNLINT}" mdbook'\n${order} = ["links"]\n`);
    write(`${order}/run.json`, recording);
    write(`${order}/src/one.md`, LESSON.replace("RUN", "../run.json"));
    run("mdbook", "test", order);
    run("mdbook", "build", order);
    return open(`${order}/book/one.html`, async (page) => {
      await page.getByRole("link", { name: "step 2" }).first().click();
      await assertInView(page.locator("#step-2 .command"));
      assert.ok((await assertInert(page, "main")).includes(TEXT));
    });
  });
}

test("Markdown that is put in an mdBook is inert too", () => {
  book("pasted", "");
  turnlint("render", write("run.json", recording), "-o", "pasted/src/one.md");
  run("mdbook", "test", "pasted");
  run("mdbook", "build", "pasted");
  return open("pasted/book/one.html", async (page) => {
    const text = await assertInert(page, "main");
    assert.ok(text.includes(CODE), text);
  });
});

function mkdocs(name, extensions, more = "") {
  write(`${name}/private.txt`, "PRIVATE");
  const theme = "theme: {name: material, font: false}\nuse_directory_urls: false\nplugins: []\nvalidation: {anchors: warn}";
  write(`${name}/mkdocs.yml`, `site_name: Site\n${theme}\nmarkdown_extensions: [${extensions}]\n${more}`);
  run("mkdocs", "build", "--strict", "--config-file", `${name}/mkdocs.yml`);
}

const MANY = `md_in_html, attr_list, admonition, pymdownx.superfences, {pymdownx.snippets: {base_path: "${join(scratch, "many")}"}}`;
write("course/run.json", recording);
write("course/one.md", LESSON.replace("RUN", "run.json"));

for (const [name, extensions] of [["least", "md_in_html"], ["many", MANY]]) {
  test(`MkDocs shows a course as it was written, with ${name} extensions`, () => {
    turnlint("build", "course", "-o", `${name}/docs`, "--to", "markdown", "--flavor", "mkdocs");
    mkdocs(name, extensions);
    return open(`${name}/site/one.html`, async (page) => {
      const text = await assertInert(page, "article");
      assert.ok(text.includes(CODE) && text.includes("costs $5 to $6") && text.includes(TEXT), text);
      assert.equal(await page.locator("#hint em").textContent(), "twice");
      assert.equal(await page.locator("article a[href='https://example.com/a_b']").count(), 1);
    });
  });
}

test("GitHub's Markdown is inert in MkDocs without any extension", () => {
  write("bare/docs/index.md", turnlint("render", "course/run.json", "--to", "markdown"));
  mkdocs("bare", "", "strict: false");
  return open("bare/site/index.html", (page) => assertInert(page, "article"));
});

test("fragments with shared assets look the same in MkDocs Material as on their own", async () => {
  write("varied.json", varied);
  write("varied.md", "---\nrecording: varied.json\n---\n```turnlint\nsteps: 1\nnotes: {1: A *note*.}\nask: What now?\n```\n");
  const fragments = ["varied.json", "varied.md", "course/run.json"].map((name) => turnlint("render", name, "--fragment", "--assets", "host/docs/assets"));
  assert.ok(fragments.every((fragment) => !/<style|<script/.test(fragment)));
  write("host/docs/index.md", `# Host\n\n${fragments.join("\n")}`);
  mkdocs("host", MANY, "extra_css: [assets/turnlint.css]\nextra_javascript: [assets/turnlint.js]");
  const [style, script] = ["css", "js"].map((kind) => readFileSync(join(scratch, `host/docs/assets/turnlint.${kind}`), "utf8"));
  write("alone.html", `<!doctype html><meta charset="utf-8"><style>${style}</style>${fragments.join("")}<script>${script}</script>`);

  const properties = "display color background-color font-size font-weight line-height border-left-width box-shadow padding-left margin-top content mask-image".split(" ");
  const styles = (page) =>
    page.locator(".turnlint :not(.md-typeset__scrollwrap, .md-typeset__table)").evaluateAll(
      (elements, names) =>
        elements.flatMap((it) => ["", "::before", "::after"].map((part) => `${it.tagName}.${it.className}${part} ${names.map((name) => getComputedStyle(it, part).getPropertyValue(name))}`)),
      properties,
    );
  await open("alone.html", (alone) =>
    open("host/site/index.html", async (page) => {
      const [own, hosted] = [await styles(alone), await styles(page)];
      assert.equal(hosted.length, own.length);
      assert.deepEqual(hosted.filter((it, index) => it !== own[index]).slice(0, 5), []);
      assert.equal(await page.locator("[planted]").count(), 0);
      await page.getByRole("button", { name: "Step through" }).click();
      await assertInView(page.locator(".step.current"));
    }),
  );
});
