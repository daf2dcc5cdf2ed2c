import { expect, test } from "./support/app.js";

const CHAIN = `
device gpu0 { memory: 16 MiB }
kernel bump(y: read_write f32) { y[i] += 1.5; }
let q = queue(gpu0)
let y = buffer(f32, 262_144)
q.fill(y, 1.0)
q.launch(bump(y), name: "first")
q.launch(bump(y), name: "second")
q.wait()
print(host_accessor(y, read)[0..2])
`;

const CALLS = `
fn twice(n) {
  print("in")
  return 2 * n
}
let a = twice(1)
print("between")
print(twice(a))
`;

test("the first visit opens two devices, paused after the first launch @both", async ({ app }, { project }) => {
  await app.open();
  await expect(app.backend).toHaveText(project.name === "webgpu" ? /^WebGPU/ : /^CPU · .*(WebGPU|adapter)/);
  await expect(app.currentLine).toHaveText("q0.launch(scale(2.0, x, y))");
  await expect(app.graph).toContainText("scale");
  await expect(app.graph).not.toContainText("square");
  await expect(app.memory).toContainText("gpu1");
});

test("a typed program runs, and stepping shows its cleanup, memory and output @both", async ({ app, page }) => {
  await app.open();
  await app.paste(" ");
  await page.keyboard.type(CHAIN.trim());
  await app.settled();
  await expect(app.output).toHaveText(["[4.0, 4.0]"]);

  await app.stepTo("let y");
  await expect(app.output).toHaveCount(0);
  const empty = await app.memory.textContent();
  await app.stepForward(3);
  await expect(app.memory).toContainText("1 MiB of 16 MiB");
  await expect(app.graph).toContainText("first");
  expect(await app.liveNodes()).toBe(4);

  await app.stepForward();
  await expect(app.graph).not.toContainText("first");
  await expect(app.graph).toContainText("second");
  expect(await app.liveNodes()).toBe(2);

  await app.stepBack();
  await expect(app.graph).toContainText("first");
  await app.stepTo("let y");
  await expect(app.memory).toHaveText(empty);
});

test("a cleanup can be replayed verdict by verdict", async ({ app }) => {
  await app.open();
  await app.run(CHAIN);
  await app.stepTo("q.wait()");
  await app.button("Replay the cleanup").click();
  await app.stepForward();
  await expect(app.sentence).toContainText(/second.*kept.*leaf of y/);
  await app.stepForward();
  await expect(app.sentence).toContainText(/first.*deleted/);
});

test("a policy runs the program again, and keeps the place", async ({ app }) => {
  await app.open();
  await app.run(CHAIN);
  await app.stepTo("q.wait()");
  await app.setPolicy("cleanup", "none");
  await expect(app.currentLine).toHaveText("q.wait()");
  expect(await app.liveNodes()).toBe(4);
});

test("the user can switch to the CPU and back @webgpu", async ({ app }) => {
  await app.open();
  await app.run(CHAIN);
  for (const backend of [/^CPU/, /^WebGPU/]) {
    await app.button("Choose where kernels run").click();
    await app.button(backend).click();
    await expect(app.backend).toHaveText(backend);
    await app.settled();
    await expect(app.output).toHaveText(["[4.0, 4.0]"]);
  }
});

test("keys step into, over and out of calls, and a remote's keys work from the editor", async ({ app, page }) => {
  await app.open();
  await app.run(CALLS);
  await page.keyboard.press("PageUp");
  await expect(app.output).toHaveText(["in", "between", "in"]);
  await app.editor.blur();
  for (const [key, printed] of [
    ["Home", []],
    ["ArrowRight", []],
    ["o", ["in"]],
    ["ArrowRight", ["in", "between"]],
    ["Shift+O", ["in"]],
    ["ArrowLeft", ["in"]],
    ["Shift+U", []],
    ["End", ["in", "between", "in", "4"]],
  ]) {
    await page.keyboard.press(key);
    await expect(app.output, key).toHaveText(printed);
  }
});

test("playing stops at a breakpoint, and a step can be typed in", async ({ app, page }) => {
  await app.open();
  await app.run(CALLS);
  await page.locator(".cm-lineNumbers").getByText("6", { exact: true }).click();
  await app.button("Go to the start").click();
  await app.openStrides();
  await app.button(/^Speed/).click({ clickCount: 3 });
  await app.button("Play").click();
  await expect(app.currentLine).toHaveText('print("between")');
  await expect(app.button("Play")).toBeVisible();
  await expect(app.output).toHaveText(["in"]);

  await app.openStrides();
  await page.getByLabel("Jump to step").fill("3");
  await page.keyboard.press("Enter");
  await expect(app.slider).toHaveValue("3");
});

test("panels resize and maximise", async ({ app, page }) => {
  await app.open();
  const width = async () => (await app.graph.boundingBox()).width;
  const before = await width();
  await page.getByRole("separator", { name: "Width of the left column" }).press("ArrowLeft");
  expect(await width()).toBeGreaterThan(before);
  await page.locator(".pane").getByRole("button", { name: "Maximise panel" }).click();
  expect(await width()).toBe(1366);
  await page.keyboard.press("Escape");
  expect(await width()).toBeLessThan(1366);
});
