// A reporter for `node --test`: one line with the file of each test that ran.
import { fileURLToPath } from "node:url";

export default async function* (events) {
  for await (const { type, data } of events) {
    if ((type !== "test:pass" && type !== "test:fail") || !data.file || data.skip || data.todo) continue;
    const file = data.file.startsWith("file:") ? fileURLToPath(data.file) : data.file;
    // A file without tests is reported as one test, named after the file.
    const isTheFile = data.nesting === 0 && file.endsWith(data.name.replace(/^\.\//, "")) && /\.[cm]?[jt]sx?$/.test(data.name);
    if (!isTheFile && data.details?.type !== "suite") yield `${JSON.stringify(file)}\n`;
  }
}
