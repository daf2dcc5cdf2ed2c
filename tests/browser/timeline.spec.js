import { expect, test } from "./support/app.js";

const THREADS = `
kernel bump(y: read_write f32) { y[i] += 1.0; }
let s = stream(gpu0)
let t = stream(gpu0)
let p = malloc_device(gpu0, f32, 64)
let r = malloc_device(gpu0, f32, 64)
let helper = thread { t.fill(r, 0.0, name: "aside", cost: 1 ms).wait() }
s.copy(p, malloc_host(f32, 64), name: "upload", cost: 2 ms)
s.launch(bump(p), cost: 3 ms)
s.wait()
helper.join()
`;

test.beforeEach(async ({ app }) => {
  await app.open();
  await app.run(THREADS);
});

test("the timeline has its rows and critical path, and a bar says why it started no sooner", async ({ app, page }) => {
  await app.button("Show a second panel").click();
  const timeline = page.getByRole("group", { name: "Timeline", exact: true });
  await expect(timeline.getByRole("img")).toHaveAccessibleName(
    /Rows: main, helper, s, t, gpu0 copy engine 0, .*lock.*Critical path: upload, bump\./,
  );
  await expect(timeline.locator(".bar.command:not(.critical)")).toHaveText([/aside/]);

  await app.button("Go to the start").click();
  await timeline.locator(".bar", { hasText: "bump" }).click();
  await expect(app.graph.locator(".node.is-selected.running")).toContainText("bump");
  await expect(page.getByRole("region", { name: "Inspector" })).toContainText("once upload had finished");

  const width = async () => (await timeline.locator(".bar", { hasText: "upload" }).first().boundingBox()).width;
  const before = await width();
  await app.button("Zoom the timeline in").click();
  await app.button("Show earlier times").click();
  await expect.poll(width).toBeGreaterThan(1.5 * before);
});

test("the trace filters by thread and category, and a row seeks to its step", async ({ app, page }) => {
  await app.button("Show a second panel").click();
  await app.tab("Trace").last().click();
  const trace = page.getByRole("group", { name: "API trace" });
  const rows = trace.getByRole("listitem");
  await trace.getByRole("combobox", { name: "Thread" }).selectOption("2");
  await expect(rows.filter({ hasText: "tid:1." })).toHaveCount(0);
  await expect(rows.filter({ hasText: "hip-lock" }).first()).toBeVisible();
  await trace.getByRole("checkbox", { name: "lock" }).uncheck();
  await expect(rows.filter({ hasText: "hip-lock" })).toHaveCount(0);

  const before = await app.step();
  await rows.filter({ hasText: /hip-api.*fill.*ret=/ }).getByRole("button").click();
  expect(await app.step()).toBeLessThan(before);
  await expect(trace.locator("[aria-current]")).toContainText("fill");
  await expect(app.graph.locator(".node.is-selected")).toContainText("aside");
});

test("a long trace holds only the rows in view, and follows the cursor", async ({ app, page }) => {
  await app.run("kernel idle() {}\nlet s = stream(gpu0)\nfor turn in 0..20_000 { s.launch(idle(), over: 1) }\ns.wait()");
  await app.tab("Trace").click();
  const trace = page.getByRole("group", { name: "API trace" });
  await expect(trace.locator("[aria-current]")).toContainText("wait");
  await expect(trace.locator("[aria-current]")).toBeInViewport();
  expect(await trace.getByRole("listitem").count()).toBeLessThan(40);
  await trace.locator(".trace-scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
  await expect(trace.getByRole("listitem").first()).toContainText("tid:1.");
  await expect(trace.getByRole("listitem").filter({ hasText: "stream (" })).toHaveCount(1);
});
