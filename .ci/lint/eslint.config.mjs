import js from "@eslint/js";
import globals from "globals";

export default [
  // The two scripts that are older than the linter, and what tools make.
  { ignores: ["editors/vscode/extension.js", "tests/debugger/client/adapter.test.js", "**/target/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
];
