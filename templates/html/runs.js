/* Sorts and filters the index of a folder of runs. The table is whole without this script. */
(() => {
  /** @type {(key: string, values?: Record<string, unknown>) => string} */
  const t = (key, values = {}) => String(Reflect.get(window, "turnlintStrings")[key]).replace(/{(\w+)}/g, (_, name) => String(values[name]));
  const [table, status] = [document.querySelector("table.runs"), document.querySelector(".runs-bar > span")];
  if (!(table instanceof HTMLTableElement) || !table.tHead || !table.tBodies[0] || !status) return;
  const body = table.tBodies[0];
  const rows = Array.from(body.rows, (row) => ({
    row,
    text: (row.textContent ?? "").toLowerCase(),
    verdict: row.querySelector(".badge")?.textContent ?? "",
  }));

  const total = status.textContent;
  const words = Object.assign(document.createElement("input"), { type: "search", placeholder: t("runs-filter"), ariaLabel: t("runs-filter") });
  const verdicts = Object.assign(document.createElement("select"), { ariaLabel: t("verdict") });
  const names = [...new Set(rows.map(({ verdict }) => verdict))].filter(Boolean).sort();
  verdicts.append(new Option(t("runs-any-verdict"), ""), ...names.map((name) => new Option(name)));
  status.after(words, verdicts);

  const headings = Array.from(table.tHead.querySelectorAll("th"));
  const order = new Intl.Collator(undefined, { numeric: true });
  /** The sorted column, from 1, and negative if descending. 0 is the order of the files. */
  let sorted = 0;

  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    for (const { row, text, verdict } of rows) row.hidden = !wanted.every((word) => text.includes(word)) || ![verdict, ""].includes(verdicts.value);
    const number = rows.filter(({ row }) => !row.hidden).length;
    status.textContent = number === rows.length ? total : t("runs-shown", { number, total: rows.length });
    /* Going back from a run then returns to the same view. */
    history.replaceState({ ...history.state, words: words.value, verdict: verdicts.value, sorted }, "");
  };

  const sort = () => {
    const [column, sign] = [Math.abs(sorted) - 1, Math.sign(sorted)];
    const keyed = rows.map(({ row }) => ({ row, key: row.cells[column]?.dataset.value ?? row.cells[column]?.textContent?.trim() ?? "" }));
    /* An empty cell comes last in either direction. */
    keyed.sort((a, b) => Number(!a.key) - Number(!b.key) || sign * order.compare(a.key, b.key));
    for (const { row } of keyed) body.append(row);
    headings.forEach((heading, index) => (heading.ariaSort = index !== column ? null : sign > 0 ? "ascending" : "descending"));
  };

  headings.forEach((heading, index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: heading.textContent });
    const first = heading.matches(".figure") ? -index - 1 : index + 1;
    button.onclick = () => {
      sorted = sorted === first ? -first : sorted === -first ? 0 : first;
      sort();
      filter();
    };
    heading.replaceChildren(button);
  });
  words.oninput = verdicts.onchange = filter;

  if (history.state?.words !== undefined) {
    ({ words: words.value, verdict: verdicts.value, sorted } = history.state);
    sort();
    filter();
  }
})();
