// Kernels through a browser's own WGSL compiler, which is stricter than naga.

import { readFileSync } from "node:fs";
import { test, expect } from "./support/app.js";

const FEATURES = readFileSync("tests/suite/kernels/features.dag", "utf8");
const SET_UP = "let q = queue(gpu0)\nlet y = buffer(u32, 64, fill: 0)";
const finding = (app, text) => app.findings.filter({ hasText: text });

test("every feature of WGSL gives the same words on WebGPU and on the CPU @webgpu", async ({ app }) => {
  await app.open();
  await app.run(FEATURES);
  await expect(app.backend).toHaveText(/^WebGPU/);
  await expect(app.output).toHaveCount(FEATURES.match(/^kernel /gm).length);
  const onWebGpu = await app.output.allTextContents();

  await app.button("Choose where kernels run").click();
  await app.button(/^CPU/).click();
  await expect(app.backend).toHaveText(/^CPU/);
  await app.settled();
  await app.button("Go to the end").click();
  await expect(app.output).toHaveText(onWebGpu);
});

test("a barrier that some invocations miss is an error on its own line @both", async ({ app }) => {
  await app.open();
  await app.run(`kernel k(y: write u32) workgroup(64) {
if i > 2u { return; }
workgroupBarrier();
y[i] = 1u;
}
${SET_UP}
q.launch(k(y)).wait()`);
  await expect(finding(app, "move it out of the")).toContainText(/line 3\b/i);
});

test("the heap, an overrun and an endless loop between barriers behave alike @both", async ({ app }) => {
  await app.open();
  await app.run(`kernel k(y: write u32) { let p = malloc(4u); heap[p / 4u] = i; y[i] = heap[p / 4u]; free(p); }
${SET_UP}
q.launch(k(y[1..64]))
print(sum(host_accessor(y, read)[0..64]))
q.launch(k(y[1..64]), over: 64).wait()`);
  await expect(app.output).toHaveText(["1953"]);
  await expect(finding(app, "whose length is 63")).toHaveCount(1);

  await app.run(`kernel k(y: read u32) workgroup(4) { while y[0] == 0u { workgroupBarrier(); } }
${SET_UP}
q.launch(k(y), over: 4).wait()`);
  await expect(finding(app, "16777216 loop iterations")).toHaveCount(1);
});

test("a let is no constant, and a barrier may depend on an array that shares its buffer @both", async ({ app }) => {
  await app.open();
  await app.run(`kernel k(n: read u32, out: no_init u32) workgroup(32) {
  let zero = 0.0;
  for (var r = 0u; r < n[0]; r++) { workgroupBarrier(); }
  out[i] = n[1] + u32(min(1.0 / zero, 3.0));
}
let b = buffer(u32, 64, fill: 2)
queue(gpu0).launch(k(b[0..32], b[32..64]))
print(host_accessor(b, read)[32])`);
  await expect(app.output).toHaveText(["5"]);
});
