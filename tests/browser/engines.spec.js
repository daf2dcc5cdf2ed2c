// The browser's engine and Wasmtime must give the same log, event for event.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { expect, test } from "./support/app.js";

const COMMAND = `${process.env.CARGO_TARGET_DIR ?? "target"}/debug/dagscope`;
const SIGNATURE_BYTES = "DAGSCOPE RUN\0".length + 1;

/** A saved run's first line is no event. */
const eventsOf = (savedRun) => String(inflateSync(savedRun.subarray(SIGNATURE_BYTES))).split("\n").slice(1);

/** A lesson that shows a mistake is exported with status 1. */
function exportNatively(text) {
  try {
    return execFileSync(COMMAND, ["export", "-", "--to", "run"], { input: text, stdio: "pipe", maxBuffer: 1 << 28 });
  } catch (failure) {
    if (failure.status !== 1) throw failure;
    return failure.stdout;
  }
}

for (const [language, extension] of Object.entries({ CUDA: ".cu", SYCL: ".cpp" })) {
  test(`each ${language} lesson has the same log here as from the command`, async ({ app }) => {
    test.setTimeout(900_000);
    const files = readdirSync("assets/lessons").filter((file) => file.endsWith(extension));
    expect(files.length).toBeGreaterThan(10);
    await app.open();
    for (const file of files) {
      const text = readFileSync(`assets/lessons/${file}`, "utf8");
      await app.paste(text);
      await app.settled();
      expect(eventsOf((await app.export("Saved run")).bytes), file).toEqual(eventsOf(exportNatively(text)));
    }
  });
}
