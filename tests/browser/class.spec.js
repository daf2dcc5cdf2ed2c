// Running a class: the picker, a course of one's own, the scheduler, and what is handed in and out.

import { App, expect, test } from "./support/app.js";
import { TWO_WRITERS, TWO_WRITERS_SOLVED } from "./support/programs.js";

const goalsOf = (page) => page.getByRole("list", { name: "Goals" }).getByRole("listitem");

async function serveCourse(page, files) {
  await page.route("**/week-3/*", (route) =>
    route.fulfill({ contentType: "text/plain", body: files[route.request().url().split("/").pop()] }),
  );
}

test("a first visit leads to the first lesson of the course", async ({ app, page }) => {
  await app.open();
  await app.button("Learn CUDA or HIP").click();
  await expect(app.button(/^Lesson 1 of 25 What is a kernel/)).toBeVisible();
  await expect(page.locator(".app")).toHaveAttribute("data-status", "done");
});

test("the picker finds a lesson by its code, and marks one that is done", async ({ app, page }) => {
  await app.openLesson("schedules");
  await app.button("Go to the end").click();
  const text = await app.download(() => page.keyboard.press("ControlOrMeta+s"));
  await app.run(text.bytes.toString().replace("q.launch(twice(p))", "q.launch(twice(p), after: filled)"));
  await expect(app.guide).toContainText("Solved");
  await app.openLesson("leaves");
  await app.button(/^Lesson \d/).click();
  const found = page.getByRole("dialog").locator("ol .lesson");
  await expect(found.filter({ has: page.locator(".is-done") })).toHaveText([/Searching the schedules/]);
  await page.getByLabel("Search the lessons").fill("__shfl_down_sync");
  await expect(found).toHaveText([/warp/i]);
  await page.getByLabel("Search the lessons").fill("xylophone");
  await expect(page.getByText("No lesson has those words.")).toBeVisible();
});

test("a folder beside the site is a course, whose goals an answer cannot edit", async ({ app, page }) => {
  await serveCourse(page, { "course.txt": "\uFEFF# Week <3>\r\nwriters.dag\r\n", "writers.dag": TWO_WRITERS });
  await app.open("?course=week-3");
  await expect(goalsOf(page)).toHaveText([/^unmet/, /^met/]);
  await app.button("Show a hint").click();
  await expect(app.guide).toContainText("an event to wait for");
  await app.run(TWO_WRITERS.replace("//@ goal no race\n", ""));
  await expect(goalsOf(page)).toHaveText([/^unmet/, /^met/]);
  await app.run(TWO_WRITERS_SOLVED);
  await app.reload();
  await expect(app.guide).toContainText("Solved");
  await page.locator(".gallery-picker button").click();
  await expect(page.getByRole("heading", { name: "Week <3>" })).toBeVisible();
});

test("a course on another site is refused, and the app still opens", async ({ app }) => {
  await app.open("?course=https://example.invalid/week-3");
  await expect(app.alert).toContainText("must be on the same site");
  await expect(app.button(/One batch, two GPUs/)).toBeVisible();
});

test("a gutted answer that is handed in stays unsolved for its reader", async ({ app, page, browser }) => {
  await app.open();
  await app.openFiles({ name: "writers.dag", mimeType: "", buffer: Buffer.from(TWO_WRITERS) });
  await expect(goalsOf(page)).toHaveCount(2);
  await app.run('//! Two writers\nprint("done")');
  await app.button("Share").click();
  const reader = new App(await browser.newPage(), await page.getByLabel("Hand in: your program").inputValue());
  const file = await app.download(() => app.button("Hand in as a file").click());
  await reader.open();
  await expect(goalsOf(reader.page)).toHaveText([/^met/, /^unmet/]);
  await new App(reader.page, app.url).openLesson("leaves");
  await reader.openFiles({ name: file.name, mimeType: "", buffer: file.bytes });
  await expect(goalsOf(reader.page)).toHaveText([/^met/, /^unmet/]);
  await reader.page.close();
});

test("an author's link can open at the lesson's start", async ({ app, page, browser }) => {
  await app.open();
  await app.run(TWO_WRITERS);
  await app.button("Share").click();
  const reader = new App(await browser.newPage(), await page.getByLabel("Link to the lesson’s start").inputValue());
  await reader.open();
  await expect(reader.guide).toContainText("Nothing orders them.");
  expect(await reader.step()).toBeLessThan(await app.step());
  await reader.page.close();
});

test("the learner picks an order that breaks the program, and a link holds the picks", async ({ app, page, browser }) => {
  await app.openLesson("be-the-scheduler");
  const scheduler = page.getByRole("group", { name: "Scheduler" });
  const offer = (words) => scheduler.getByRole("button", { name: words });
  while (!(await offer(/^Run/).count())) await app.stepForward();
  while (!(await offer(/^Run twice/).count()) || (await offer(/^Let/).count())) {
    await offer(/^Let/).click();
    await app.settled();
  }
  await offer(/^Run twice/).click();
  await expect(app.guide).toContainText("Solved");
  const reader = new App(await browser.newPage(), await app.shareLink());
  await reader.open();
  await reader.button("Go to the end").click();
  await expect(reader.output).toHaveText(["7.0"]);
  await reader.page.close();
  await offer("Choose again from the start").click();
  await expect(goalsOf(page).first()).toHaveText(/^unmet/);
});

test("a lesson exports as a handout, and its timeline as a picture", async ({ app }) => {
  await app.open();
  await app.run(TWO_WRITERS);
  const handout = (await app.export("Handout")).bytes.toString();
  expect(handout).toContain("The &lt;b&gt;first&lt;/b&gt; writer.");
  expect(handout).toContain("<svg");
  expect((await app.export("Timeline as SVG")).bytes.toString()).toContain("simulated");
  expect((await app.export("Timeline as PNG")).bytes.subarray(1, 4).toString()).toBe("PNG");
});
