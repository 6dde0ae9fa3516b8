// Each Markdown flavor goes through the engine that it is meant for.
import assert from "node:assert/strict";
import { test } from "node:test";

import { createProcessor } from "@mdx-js/mdx";
import { Liquid } from "liquidjs";

import { repeating, varied } from "./recordings.js";
import { turnlint, write } from "./support.js";

const TEXT = [
  "{6 * 7} {{ 6 | times: 7 }} {% if true %} <Widget /> a < b",
  "import x from 'y'",
  "export const z = 1",
  "`{% endraw %}{{ 6 | times: 7 }}`",
  "```\n{%- endraw -%}{{ 6 | times: 7 }} {{\n```",
].join("\n\n");

const markdown = (recording, flavor) =>
  turnlint("render", write("flavor.json", recording), "--to", "markdown", "--flavor", flavor);

const nodes = (node) => [node, ...(node.children ?? []).flatMap(nodes)];

test("MDX finds no expression, statement or component", () => {
  for (const recording of [repeating(TEXT), varied]) {
    const tree = createProcessor().parse(markdown(recording, "mdx"));
    const live = nodes(tree).filter((node) => node.type.startsWith("mdx"));
    assert.deepEqual(new Set(live.map((node) => node.name ?? node.type)), new Set(["details", "summary", "a"]));
  }
});

test("Liquid passes the text on unchanged", async () => {
  const page = await new Liquid().parseAndRender(markdown(repeating(TEXT), "jekyll"));
  assert.ok(page.includes(`\`\`\`\`text\n${TEXT}\n\`\`\`\``), page);
  assert.ok(!/(?<!&#)42/.test(page), page);
});
