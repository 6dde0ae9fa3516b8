// Paths are from the project's root, where `run` calls ESLint.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/node_modules/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-shadow": "error" } },
  { files: ["templates/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
