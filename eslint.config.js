import js from "@eslint/js";
import globals from "globals";

// The server escapes what agents and files supply, and only `dom.js` and `fleet.js` make elements of its HTML.
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["**/fleet.js"], rules: { "no-restricted-properties": "off" } },
];
