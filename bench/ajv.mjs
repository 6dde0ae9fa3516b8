// Validates files with ajv, for the benchmark: node ajv.mjs SCHEMA FILE…
import { readFileSync } from "node:fs";
import process from "node:process";
import { Ajv2020 } from "ajv/dist/2020.js";

const [schema = "", ...files] = process.argv.slice(2);
const validate = new Ajv2020({ strict: false }).compile(JSON.parse(readFileSync(schema, "utf8")));

for (const file of files) {
  const text = readFileSync(file, "utf8");
  for (const record of file.endsWith(".jsonl") ? text.split("\n") : [text]) {
    if (record && !validate(JSON.parse(record))) {
      throw new Error(`${file}: ${JSON.stringify(validate.errors)}`);
    }
  }
}
