import { readFileSync } from "node:fs";
import { expect, test } from "./support/app.js";

const recording = (name) => `tests/recordings/${name}`;
const panel = (app) => app.page.getByRole("group", { name: "Imported file" });
const comparison = (app) => app.page.getByRole("region", { name: "Comparison" });

test("a snapshot opens at its failure, and a block leads to its stack", async ({ app }) => {
  await app.open();
  await app.openFiles(recording("train-oom.pickle.gz"));
  await expect(app.sentence).toContainText("out of memory");
  await expect(panel(app)).toContainText("pinned in split segments");
  await expect(app.memory).toContainText("default stream, large blocks");
  await app.button(/train\.py:7, \d+ blocks/).click();
  await expect(app.inspector).toContainText("torch/nn/modules/module.py");
  await app.stepBack();
  await expect(app.sentence).toContainText(/takes|freed/);
  await app.button("Return to my program").click();
  await expect(app.editor).toBeVisible();
});

test("a snapshot is replayed beside its recording, and a refused file or setting loses nothing", async ({ app }) => {
  await app.open();
  await app.openFiles(recording("train.pickle.gz"));
  await app.button("Replay").click();
  await expect(comparison(app)).toContainText("1.31 GiB vs 794 MiB");

  const cut = readFileSync(recording("train.pickle.gz")).subarray(0, 5000);
  await app.openFiles({ name: "cut.pickle.gz", mimeType: "", buffer: cut });
  await expect(app.alert).toContainText("cut off");
  await app.page.getByLabel("Allocator settings").fill("max_split_size_mb:2");
  await app.button("Replay").click();
  await expect(app.alert).toContainText("20 or more");

  await app.page.getByLabel("Allocator settings").fill("");
  await app.page.getByLabel("Capacity").fill("700 MiB");
  await app.button("Replay").click();
  await comparison(app).getByRole("button", { name: "Go there" }).click();
  await expect(app.page.getByRole("region", { name: "Memory B" })).toContainText("out of memory");
  await app.button("Close the replay").click();
  await expect(app.memory).toBeVisible();
});

test("a trace opens on measured times, and a CUDA graph on its nodes", async ({ app }) => {
  await app.open();
  await app.openFiles(recording("waits.json.gz"));
  await expect(panel(app)).toContainText("Why cuda:0 sat idle");
  await expect(app.page.getByRole("group", { name: "Timeline", exact: true })).toContainText("measured time");
  await app.button(/aten::mm, 2 commands/).click();
  await expect(app.inspector).toContainText("Launched by");

  await app.openFiles(recording("diamond-verbose.dot"));
  await expect(app.graph).toContainText("join");
});

test("the lesson leads from out of memory to its cure", async ({ app }) => {
  await app.open("?lesson=pytorch-out-of-memory");
  await expect(app.sentence).toContainText("Step forward to see why");
  await app.stepForward(5);
  await expect(app.sentence).toContainText("Press Replay");
  await app.button("Replay").click();
  await expect(app.sentence).toContainText("That is the cure");
  await expect(comparison(app)).toContainText("600 MiB vs 720 MiB");
  await expect(comparison(app)).toContainText("yes vs no");
});
