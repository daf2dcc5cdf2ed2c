import { expect, test } from "./support/app.js";

const CHAIN = `
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 64)
q.fill(y, 1.0)
q.launch(bump(y), name: "first")
q.launch(bump(y), name: "second")
q.wait()
print("done")
`;

const LONG = `
set cleanup = none
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 4, fill: 0.0)
for turn in 0..5000 { q.launch(bump(y)) }
print("done")
`;

const node = (app, text) => app.graph.locator(".node", { hasText: text });
const place = (locator) => locator.evaluate((shape) => shape.parentNode.style.transform);

test.beforeEach(({ app }) => app.open());

test("a cleanup judges each node, re-links, and lets the survivors glide", async ({ app }) => {
  await app.run(CHAIN);
  await app.stepTo('"first"');
  const first = await place(node(app, "first"));
  await app.stepForward();
  expect(await place(node(app, "first"))).toBe(first);
  const second = await place(node(app, "second"));

  await app.stepForward();
  await app.button("Replay the cleanup").click();
  await expect(app.button(/^Cleanup walk/)).toContainText("0 of 4");
  await expect(app.graph.locator(".pill")).toHaveText("q.wait()");
  await app.stepForward(4);
  await expect(node(app, "second")).toContainText("kept: leaf of y");
  await expect(app.graph.locator(".node.deleted")).toHaveText([/fill y/, /first/]);
  await expect(app.graph.locator(".node.allocation")).toContainText("kept: allocation");

  await app.button("Re-link").click();
  await expect(app.graph.locator(".edge.relinked")).toHaveCount(1);
  const survivor = await node(app, "second").evaluateHandle((shape) => shape.parentNode);
  await app.button("Settle").click();
  await expect(app.graph.locator(".node")).toHaveCount(2);
  expect(await survivor.evaluate((item) => item.isConnected && item.style.transform)).toMatch(/^translate/);
  expect(await place(node(app, "second"))).not.toBe(second);

  await app.keepGhosts();
  await expect(app.graph.locator(".node.deleted")).toHaveCount(2);
  expect(await place(node(app, "second"))).toBe(second);
});

test("a selection shows in every panel", async ({ app }) => {
  await app.run(CHAIN);
  await app.stepTo('"second"');
  await app.graph.locator(".edge-label").last().click();
  await expect(app.inspector).toContainText("second waits for first");
  await app.inspector.getByRole("button", { name: "first" }).click();
  await expect(app.graph.locator(".node.is-selected")).toContainText("first");
  await expect(app.inspector).toContainText("kernel · gpu0 · line 5");

  await app.graph.locator(".node.allocation").click();
  await expect(app.memory.locator(".block.is-selected")).toContainText("y");
  await app.page.keyboard.press("Escape");
  await expect(app.page.locator(".node.is-selected, .block.is-selected")).toHaveCount(0);
  await app.memory.locator(".block").click();
  await expect(app.graph.locator(".node.allocation.is-selected")).toHaveCount(1);
});

test("selecting a race draws its missing edge", async ({ app }) => {
  await app.openLesson("stream-events");
  await app.button("Go to the end").click();
  await app.tab(/Findings/).click();
  await app.findings.filter({ hasText: "race" }).first().click();
  await expect(app.graph.locator(".missing-edge")).toHaveCount(1);
  await expect(app.graph.getByText("missing edge")).toBeInViewport();
  await expect(app.graph.locator(".node.is-selected")).toHaveCount(2);
});

test("a deadlock is drawn as its cycle", async ({ app }) => {
  await app.run(`
let left = mutex()
let right = mutex()
let helper = thread { right.lock(); work_for(1 ms); left.lock() }
left.lock(); work_for(1 ms); right.lock()`);
  await app.button("Go to the end").click();
  const ring = app.graph.locator(".deadlock");
  await expect(ring).toBeInViewport({ ratio: 1 });
  const names = await ring.locator(".waiter text:first-of-type").allTextContents();
  expect([...names, ...names].join()).toContain("main,right,helper,left");
});

test("the keyboard finds nodes, narrows the picture and reads it out", async ({ app, page }) => {
  await app.run(CHAIN);
  await app.stepTo('"second"');
  await expect(app.graph.getByRole("list", { name: "Nodes of the graph" }).getByRole("listitem").last()).toHaveText(
    "second: kernel on gpu0, line 6, waiting. Waits for first (y RAW). Leaf of y.",
  );
  await page.keyboard.press("/");
  await page.getByRole("searchbox", { name: "Search the nodes" }).fill("sec");
  await page.keyboard.press("Enter");
  await expect(app.graph.locator(".node.is-selected")).toContainText("second");
  await page.getByRole("switch", { name: /neighbours/ }).press("Enter");
  await expect(app.graph.locator(".node")).toHaveText([/first/, /second/]);
  await page.keyboard.press("Escape");
  await app.button("Show all nodes").press("Enter");
  await expect(app.graph.locator(".node")).toHaveCount(4);

  await node(app, "second").click();
  await page.keyboard.press("ArrowUp");
  await expect(app.graph.locator(".node.is-selected")).toContainText("first");
  await expect(app.graph.locator("[aria-live]")).toContainText("first: kernel on gpu0");
});

test("a long run in which no line repeats has nothing to unfold", async ({ app }) => {
  await app.run(`set cleanup = none\nlet q = queue(gpu0)\nlet y = buffer(f32, 1)\n${"q.fill(y, 1.0)\n".repeat(400)}`);
  await expect(app.graph.locator(".node").first()).toBeVisible();
  await expect(app.button("Unfold repeats")).toHaveCount(0);
});

test("a long run is folded, and once unfolded is drawn only where one looks", async ({ app, page }) => {
  await app.run(LONG);
  await expect(node(app, "bump")).toContainText("×5,000");
  await app.button("Unfold repeats").click();
  await expect(app.graph.locator(".graph-overview")).toBeVisible();
  expect(await app.graph.locator(".node").count()).toBeLessThan(40);

  await app.graph.locator(".graph-overview").click({ position: { x: 20, y: 80 } });
  await expect(app.graph.locator(".node.allocation")).toHaveCount(0);
  const shown = () => node(app, "bump").first().getAttribute("data-selects");
  await expect.poll(async () => Number((await shown()).split(" ")[1])).toBeGreaterThan(2000);
  const middle = await shown();
  await app.graph.getByRole("application").hover();
  await page.mouse.wheel(0, 2000);
  await expect.poll(shown).not.toBe(middle);

  const panned = await shown();
  await app.stepBack();
  expect(await shown()).toBe(panned);
  await app.button("Follow the action").click();
  await expect.poll(shown).not.toBe(panned);
});

test("dragging pans without selecting, and the buttons zoom", async ({ app, page }) => {
  await app.run(CHAIN);
  await app.stepTo('"second"');
  const width = async () => (await node(app, "first").boundingBox()).width;
  const before = await width();
  for (let turn = 0; turn < 3; turn++) await app.button("Zoom in").click();
  expect(await width()).toBeGreaterThan(1.5 * before);

  const frame = await app.graph.getByRole("application").boundingBox();
  const { x } = await node(app, "first").boundingBox();
  await page.mouse.move(frame.x + 400, frame.y + 200);
  await page.mouse.down();
  await page.mouse.move(frame.x + 300, frame.y + 200, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await node(app, "first").boundingBox()).x - x)).toBe(-100);
  await expect(app.graph.locator(".is-selected")).toHaveCount(0);
});
