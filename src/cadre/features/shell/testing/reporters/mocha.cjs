// A reporter for Mocha: its usual output, and a line with the file of each test that ran in CADRE_TEST_REPORT.
const { appendFileSync } = require("node:fs");
const { reporters } = require(require.resolve("mocha", { paths: [process.cwd(), require.main.path] }));

module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const note = (test) => appendFileSync(process.env.CADRE_TEST_REPORT, `${JSON.stringify(test.file ?? "")}\n`);
    runner.on("pass", note).on("fail", note);
  }
};
