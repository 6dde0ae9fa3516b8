// Made-up recordings that try the page harder than the samples do.

const PIXEL =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/** A conversation of [tool, arguments, output] steps. A step without output gets no result. */
function conversation(prompt, said, steps, answer) {
  const turns = steps.flatMap(([name, given, content], index) => {
    const id = `c${index + 1}`;
    const call = { id, type: "function", function: { name, arguments: JSON.stringify(given) } };
    const results = content === undefined ? [] : [{ role: "tool", tool_call_id: id, content }];
    const words = index === 0 ? { content: said, reasoning_content: said } : { content: null };
    return [{ role: "assistant", ...words, tool_calls: [call] }, ...results];
  });
  return [{ role: "user", content: prompt }, ...turns, { role: "assistant", content: answer }];
}

const unbroken = "long_name_".repeat(30);
const colours = [30, 31, 32, 33, 34, 35, 36, 37, 2, 41, 42, 43, 44, 47, "38;5;208"]
  .map((code) => `\x1b[${code}mcolour ${code}\x1b[0m`)
  .join("\n");
const log = Array.from({ length: 300 }, (_, line) => `line ${line + 1} of the log`).join("\n");
const code = '// Sum the rows.\nclass Sheet { sum(rows) { return rows.length > 0 ? "some" : 0; } }\n';
const columns = Array.from({ length: 9 }, (_, index) => `column ${index}`);

/** Every kind of block, with text that is too wide, too long and coloured. */
export const varied = conversation(
  [
    { type: "text", text: `Tidy up ${unbroken}.` },
    { type: "image_url", image_url: { url: PIXEL } },
  ],
  `### Plan\n\n- [x] one\n- [ ] see [the guide](https://example.com/)\n\n> Quoted \`${unbroken}\`\n\n` +
    `|${columns.join("|")}|\n|${"-:|".repeat(9)}\n|${"1|".repeat(9)}\n\n\`\`\`js\n${code}\`\`\``,
  [
    ["bash", { command: `paint ${unbroken}`, timeout: 5 }, colours],
    ["lookup", { query: "colours" }, colours],
    ["bash", { command: "cat log" }, log],
    ["bash", { command: "cat bundle" }, "word ".repeat(4000)],
    ["write_file", { path: `${unbroken}.js`, content: code }, "Wrote it"],
    [unbroken, { [unbroken]: { deep: [{ deeper: unbroken }] } }, '{"status": "error"}'],
    ["read_file", { path: "absent.js" }],
    ["edit_file", { path: "a.js", old_text: log, new_text: log.replace("line 150", "row 150") }, "Edited"],
  ],
  "All tests pass.",
);

/** One text as the task, prose, a tool's name, its arguments, its output and the answer. */
export function repeating(text) {
  const steps = [
    [text, { [text]: text }, text],
    ["bash", { command: text }, text],
    ["edit_file", { path: text, old_text: text, new_text: "" }, text],
  ];
  return conversation(text, text, steps, text);
}

const passes = Array.from({ length: 60 }, (_, index) => `tests/test_${index}.py ....`).join("\n");

/** Three tasks of 30 steps. In each, step 12 edits a file by script, and step 20 runs the tests, which fail in the first and the last task. */
export const long = [1, 2, 3].flatMap((task) => {
  const report = task === 2 ? "9 passed in 0.1s" : `${passes}\nE   assert cause_${task}\n${passes}\n1 failed, 8 passed in 0.1s`;
  const steps = Array.from({ length: 30 }, (_, index) => ["bash", { command: `cat notes-${task}-${index}` }, log]);
  steps[11] = ["bash", { command: `sed -i s/a/b/ src/fare${task}.py` }, "exit code: 0"];
  steps[19] = ["bash", { command: "pytest" }, report];
  const messages = conversation(`Do job ${task}. Take care.`, "I will look first.", steps, `Job ${task} is over.`);
  return JSON.parse(JSON.stringify(messages).replace(/"c(\d+)"/g, `"t${task}c$1"`));
});

/** A Claude Code log whose second step, of three, starts a subagent. */
export const delegating = (() => {
  const records = [];
  const add = (isSidechain, type, content) => {
    const parentUuid = records.findLast((it) => it.isSidechain === isSidechain)?.uuid ?? null;
    records.push({ type, uuid: `u${records.length}`, parentUuid, sessionId: "s", isSidechain, message: { role: type, content } });
  };
  const step = (isSidechain, id, name, input, between = () => {}) => {
    add(isSidechain, "assistant", [{ type: "tool_use", id, name, input }]);
    between();
    add(isSidechain, "user", [{ type: "tool_result", tool_use_id: id, content: log }]);
  };
  add(false, "user", "Count the files.");
  step(false, "a", "Bash", { command: "ls" });
  step(false, "b", "Task", { prompt: "Count." }, () => {
    add(true, "user", "Count.");
    for (const id of ["x", "y"]) step(true, id, "Bash", { command: `ls ${id}` });
    add(true, "assistant", "Two.");
  });
  step(false, "c", "Bash", { command: "pwd" });
  add(false, "assistant", "Two.");
  return records.map((record) => JSON.stringify(record)).join("\n");
})();
