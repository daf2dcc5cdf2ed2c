import { expect, test } from "./support/app.js";

const card = (app, name) => app.memory.getByRole("group", { name });

test.beforeEach(({ app }) => app.open());

test("a failed allocation is drawn against the holes, and a block leads to its line", async ({ app }) => {
  await app.openLesson("fragmentation");
  await app.button("Go to the end").click();
  await expect(app.memory.locator(".refused")).toHaveText(/^32 MiB/);
  await expect(app.memory.locator(".in-the-way")).toHaveCount(1);
  await expect(app.memory).toContainText("largest hole 24 MiB");
  await app.memory.locator(".block", { hasText: "keep1" }).click();
  await expect(app.inspector.getByRole("button", { name: /^line \d+/ })).toBeVisible();
  await expect(app.page.locator(".cm-line.line-selected")).toContainText("malloc_device");
});

test("a card tells the kinds of block apart, and sets the estimate beside the truth", async ({ app }) => {
  await app.run(`
set allocator = caching
device gpu0 { memory: 64 MiB, heap: 1 MiB, reports_memory: false }
kernel scratch() { _ = malloc(64u); }
let s = stream(gpu0)
let ws = s.workspace(merge(work(a: 64 KiB, b: 4 KiB), work(c: 32 KiB)))
let net = network([64, 64], batch: 4)
load(net)
s.launch(scratch(), over: 8).wait()
let p = s.malloc_async(f32, 65_536)
s.fill(p, 0.0, cost: 1 ms)
s.free_async(p)
print("here")`);
  await app.stepTo("free_async");
  for (const kind of ["heap", "workspace", "weights", "awaiting-a-free"]) {
    await expect(app.memory.locator(`.block.${kind}`).first()).toBeAttached();
  }
  await expect(card(app, "gpu0")).toContainText(/cached [\d.]+ MiB/);
  await expect(card(app, "gpu0")).toContainText(/estimated.*The estimate misses 68 KiB of workspaces/);
  await expect(card(app, "gpu0")).toContainText(/heap pages\d+ of 16,384 in use/);
  await expect(card(app, "Workspace").locator(".work-item")).toHaveCount(3);
  await expect(card(app, "Workspace")).toContainText("merging saves 32 KiB");
  await expect(card(app, "Placement of a network")).toContainText(/gpu0, chosen≈ 64 MiB free, truly/);
});

test("the two staging buffers alternate, event by event", async ({ app }) => {
  await app.run(`
let p = malloc_device(gpu0, f32, 65_536)
queue(gpu0).copy(p, array(f32, 65_536)).wait()
free(p)`);
  await app.stepTo("malloc_device");
  await app.stepBy("Event");
  while (!(await app.sentence.textContent()).startsWith("Chunk 2")) await app.stepForward();
  await expect(app.memory.locator(".filling")).toHaveText("B #2");
  await expect(app.memory.locator(".draining")).toHaveText("A #1");
  await app.stepForward();
  await expect(app.memory.locator(".filling")).toHaveText("A #3");
  await expect(app.graph.locator(".node.running")).toContainText("chunk 3 of 4");
});

test("the machine editor rewrites the device lines, and the inspector shows the target", async ({ app, page }) => {
  await app.run("let q = queue(gpu0)\nprint(gpu0.target.local_mem_size)");
  await app.more("Edit devices");
  const machine = page.getByRole("group", { name: "Machine" });
  const first = machine.getByRole("group", { name: "gpu0" });
  await machine.getByRole("button", { name: "Add a device" }).click();
  await first.getByLabel("memory", { exact: true }).fill("lots");
  await page.keyboard.press("Enter");
  await expect(machine.getByRole("status")).toContainText("memory must be");
  await first.getByLabel("memory", { exact: true }).fill("8 MiB");
  await first.getByText("Target and reporting").click();
  await first.getByLabel("local_mem_size").fill("4 KiB");
  await first.getByRole("button", { name: "Remove this device" }).click();
  await expect(machine.getByRole("status")).toContainText("still uses gpu0");
  await page.keyboard.press("Escape");

  await expect(app.editor).toContainText("device gpu0 { memory: 8 MiB, local_mem_size: 4 KiB }");
  await expect(app.output).toHaveText(["4096"]);
  await expect(card(app, "gpu1")).toContainText("of 1 GiB");
  await app.button("Inspect gpu0").click();
  await expect(app.inspector).toContainText(/local_mem_size4096 declared/);
  await expect(app.inspector).toContainText(/num_exec_units448 assumed/);
  await expect(app.inspector.locator("pre")).toContainText("#dlti.target_system_spec");
});

test("the data view shows each copy at the current step, and marks the stale one @both", async ({ app }) => {
  await app.run(`
kernel twice(y: read_write f32) { y[i] *= 2.0; }
let y = buffer(iota(f32, 64))
let q = queue(gpu0)
q.launch(twice(y)).wait()
q.launch(twice(y), name: "again").wait()
print("done")`);
  await app.stepTo("again");
  await app.memory.locator(".block").click();
  const data = app.page.getByRole("group", { name: "Contents", exact: true });
  const copy = (place) => data.locator("figure", { hasText: place });
  await expect(copy("host")).toContainText("stale");
  await expect(copy("host").getByRole("cell").nth(3)).toHaveText("3.0");
  await expect(copy("gpu0")).toContainText("current");
  await expect(copy("gpu0").getByRole("cell").nth(3)).toHaveText("12.0");

  await app.button("Next page").click();
  await expect(copy("gpu0").getByRole("cell").first()).toHaveText("64.0");
  await app.stepBack();
  await expect(copy("gpu0").getByRole("cell").first()).toHaveText("32.0");
  for (const form of ["Plot", "Heat map"]) {
    await app.button(form).click();
    await expect(copy("gpu0").getByRole("img", { name: "from 0 to 126" })).toBeVisible();
  }
});
