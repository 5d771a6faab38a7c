import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["**/native.js", "**/project.js", "harness/tests/**/*.js", "harness/benches/**/*.js"], languageOptions: { globals: globals.node } },
  { files: ["**/page.js", "**/page/*.js"], languageOptions: { globals: globals.browser } },
  // The lab makes it the body of a function.
  { files: ["**/wasm.js"], languageOptions: { parserOptions: { ecmaFeatures: { globalReturn: true } } } },
];
