import js from "@eslint/js";

// The page's scripts share one scope, so one may define what only another uses.
// tsc knows their names and the browser's, and reports one that is not defined.
export default [
  js.configs.recommended,
  {files: ["**/*.js"], languageOptions: {sourceType: "script"}, rules: {"no-undef": "off", "no-unused-vars": ["error", {vars: "local"}]}},
];
