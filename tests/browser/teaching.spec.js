import { readdirSync } from "node:fs";
import { App, expect, test } from "./support/app.js";
import { TWO_WRITERS, TWO_WRITERS_SOLVED } from "./support/programs.js";

const LOOP = `
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 64)
q.fill(y, 0.0)
for turn in 0..10 {
  q.launch(bump(y)).wait()
}
`;

/** Presses the remote's button until the run is over, a frame apart, and gives each narration that was shown. */
function playToEnd(slider) {
  const narrated = new Set();
  return new Promise((resolve) => {
    const press = () => {
      narrated.add(document.querySelector(".narration")?.textContent);
      if (slider.value === slider.max) return resolve([...narrated].filter(Boolean));
      // A solver takes thousands of statements, so a long run goes several at a time.
      const presses = Math.ceil(slider.max / 3000);
      for (let count = 0; count < presses; count++) dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown" }));
      return setTimeout(press);
    };
    press();
  });
}

test("every lesson in the gallery plays to its end @both", async ({ app, page }) => {
  test.setTimeout(600_000);
  const names = new Set(readdirSync("assets/lessons").map((file) => file.replace(/^\w+-\d+-|\.\w+$/g, "")));
  expect(names.size).toBeGreaterThanOrEqual(48);
  await app.open();
  for (const [position, name] of [...names].entries()) {
    await test.step(name, async () => {
      await app.button(/^Lesson \d/).click();
      await page.getByRole("dialog").locator("ol .lesson").nth(position).click();
      await expect(page).toHaveURL(new RegExp(`lesson=${name}(&|$)`));
      await expect(page.locator(".app")).toHaveAttribute("data-status", "done");
      expect((await app.slider.evaluate(playToEnd)).length).toBeGreaterThan(0);
      await expect(app.alert).toHaveCount(0);
      await expect(page.locator(".goal.is-unchecked")).toHaveCount(0);
    });
  }
});

test("a goal is unmet until the program is mended, and cannot be met by deleting the work", async ({ app, page }) => {
  await app.open();
  await app.openFiles({ name: "exercise.dag", mimeType: "", buffer: Buffer.from(TWO_WRITERS) });
  const goals = page.getByRole("list", { name: "Goals" }).getByRole("listitem");
  await expect(goals).toHaveText([/^unmet: No race · race on line 12/, /^met/]);
  await app.run(TWO_WRITERS.replace("b.launch(one(p))", ""));
  await expect(goals).toHaveText([/^met/, /^unmet/]);
  await app.run(TWO_WRITERS_SOLVED);
  await expect(goals).toHaveText([/^met/, /^met/]);
  await expect(app.guide).toContainText("Solved");
});

test("a prediction's answer comes from the run, so it follows an edit", async ({ app, page }) => {
  const asking = (fill) => `let q = queue(gpu0)\nlet x = buffer(f32, 8${fill})\nkernel k(x: write f32) { x[i] = 1.0; }
//@ predict copy\nq.launch(k(x))`;
  const prediction = page.getByRole("group", { name: "Prediction" });
  await app.open();
  for (const [fill, verdict] of [
    [", fill: 2.0", "Right."],
    ["", "Not quite."],
  ]) {
    await app.run(asking(fill));
    await app.stepBack();
    await prediction.getByRole("button", { name: "Yes" }).click();
    await expect(prediction).toContainText(verdict);
  }
});

test("two runs stand side by side in step, with and without cleanup", async ({ app, page }) => {
  await app.open();
  await app.run(LOOP);
  await app.more("Compare");
  const figure = (name) => page.locator(".differences div", { hasText: name }).locator("dd");
  await expect(app.graph).toHaveCount(2);
  await expect(figure("Live nodes now")).toHaveText("2 vs 12 +10");
  await expect(figure("Copies")).toHaveText("0 vs 0");
  await app.stepBack();
  await expect(figure("Live nodes now")).toHaveText("2 vs 11 +9");

  await app.button("Change B").click();
  await page.getByLabel("Program of B").selectOption("A as it is now, kept while you edit");
  await app.run(`${LOOP}print(host_accessor(y, read)[0])`);
  await expect(figure("Copies")).toHaveText("1 vs 0 −1");
});

test("a link carries the program, its policies and the step to another browser", async ({ app, browser }) => {
  await app.open();
  await app.run(LOOP);
  await app.setPolicy("cleanup", "none");
  await app.stepBack();
  const reader = new App(await browser.newPage(), await app.shareLink());
  await reader.open();
  await expect(reader.editor).toContainText("for turn in 0..10");
  await expect(reader.button("cleanup: none")).toBeVisible();
  expect([await reader.step(), await reader.liveNodes()]).toEqual([await app.step(), 11]);
  await reader.page.close();
});

test("the embed code shows the same step inside another page, and keeps no draft", async ({ app, page }) => {
  await app.open();
  await app.button("Share").click();
  const code = await page.getByLabel("Embed in a slide or page").inputValue();
  await page.route("**/slide.html", (route) => route.fulfill({ contentType: "text/html", body: code }));
  await page.goto(`${app.url}slide.html`);
  await page.evaluate(() => localStorage.clear());
  const embedded = new App(page.frameLocator("iframe"));
  await expect(embedded.currentLine).toHaveText("q0.launch(scale(2.0, x, y))");
  await embedded.stepForward();
  await expect(embedded.graph).toContainText("square");
  await expect(embedded.button("Share")).toHaveCount(0);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test("a search finds a seed under which a race changes the output", async ({ app, page }) => {
  await app.open();
  await app.run(`
let p = malloc_host(f32, 1)
let q = queue(gpu0)
q.fill(p, 1.0)
q.fill(p, 2.0)
q.wait()
print(p[0])`);
  await expect(app.output).toHaveText(["2.0"]);
  await app.more("Policies");
  await app.button("Search seeds").click();
  await expect(page.locator(".seed-search")).toContainText("it prints “1.0” in place of “2.0”");
  await app.button(/^Use seed/).click();
  await expect(app.output).toHaveText(["1.0"]);
});

test("a first visit offers four ways in, once, and words explain themselves", async ({ app, page }) => {
  await app.open();
  await expect(app.guide.getByRole("button")).toHaveCount(4);
  await app.button("See inside a runtime").click();
  await expect(page).toHaveURL(/lesson=graph-bloat/);
  const term = app.guide.locator(".term").first();
  await term.hover();
  expect(await term.evaluate((word) => getComputedStyle(word, "::after").content)).toMatch(/\w{3}/);
  await app.openLesson("two-gpus");
  await app.open();
  await expect(app.button("Learn SYCL")).toHaveCount(0);
});
