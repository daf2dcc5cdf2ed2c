import { readFileSync } from "node:fs";
import { expect, test } from "./support/app.js";

// The browser's engine must meet the expectations that Wasmtime meets in tests/suite/cpp/host.rs.
test.slow();
// The first program that uses the C++ library fetches its precompiled headers.
test.use({ actionTimeout: 150_000 });

async function runToEnd(app, text) {
  await app.run(text);
  await app.slider.focus();
  await app.page.keyboard.press("End");
}

test("host code gives the command's output and findings", async ({ app }) => {
  const read = (name) => readFileSync(`tests/cpp/${name}`, "utf8");
  await app.open();
  await app.paste(read("host/like-branches.cu"));
  await app.settled();

  for (const name of ["runaway-recursion", "division-by-zero", "null-function", "device-pointer", "more-than-4-gib"]) {
    const text = read(`host-faults/${name}.cu`);
    await runToEnd(app, text);
    const message = text.match(/expect message: (.*)/)[1].replaceAll("`", "");
    await expect(app.findings.first()).toContainText(message);
    await expect(app.findings.first()).toContainText(`line ${text.match(/== \[(\d+)\]/)[1]}`);
  }

  await runToEnd(app, read("host/exceptions.cu"));
  await expect(app.output).toHaveText(read("host/exceptions.out").trimEnd().split("\n"));

  // Addresses past 2 GiB are negative numbers to JavaScript.
  await runToEnd(
    app,
    `#include <stdio.h>
    #include <stdlib.h>
    int main() {
      void *volatile low = malloc(1900 << 20);
      char *pinned, *device;
      cudaMallocHost(&pinned, 8), cudaMalloc(&device, 8);
      cudaMemset(device, 'x', 8), cudaMemcpy(pinned, device, 8, cudaMemcpyDeviceToHost);
      pinned[3] = 0;
      printf("%s %d\\n", pinned, (int)pinned < 0);
    }`,
  );
  await expect(app.output).toHaveText(["xxx 1"]);
});
