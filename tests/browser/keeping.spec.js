// Nothing that the user has typed or opened is lost, or mistaken for something else.

import { App, LESSONS, expect, test } from "./support/app.js";

test.use({ viewport: { width: 1366, height: 660 } });

const openPicker = (app) => app.page.getByTitle("Lessons and drafts").click();

test("an edit in a dialog or a menu is applied by a click outside it", async ({ app, page }) => {
  await app.open();
  await app.run("print(1)");
  const type = async (text) => {
    await app.more("Edit devices");
    await page.getByRole("dialog").getByLabel("memory", { exact: true }).fill(text);
    await page.mouse.click(5, 300);
  };
  await type("2 MiB");
  await expect(app.editor).toContainText("memory: 2 MiB");
  await type("lots");
  await expect(app.alert).toContainText("was not changed");

  await app.more("Policies");
  await page.getByLabel("leaf_limit").fill("3");
  await page.mouse.click(5, 300);
  await app.more("Policies");
  await expect(page.getByLabel("leaf_limit")).toHaveValue("3");
});

test("a long run that is unfolded can be edited", async ({ app, page }) => {
  await app.open();
  await app.run(`kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)\nlet y = buffer(f32, 4, fill: 0.0)\nfor turn in 0..20_000 { q.launch(bump(y)) }\nprint("done")`);
  await app.button("Unfold repeats").click();
  await app.editor.focus();
  await page.keyboard.type(" ");
  await app.settled();
  await expect(app.output).toHaveText(["done"]);
  await expect(app.alert).toHaveCount(0);
});

test("retyping a line that has a note under it changes that line alone", async ({ app, page }) => {
  const lines = ["let n = 1", "let q = qeue(gpu0)", "// one", "print(n)", "print(2)"];
  await app.open();
  await app.run(lines.join("\n"));
  await page.locator(".problem-note").click({ clickCount: 3, position: { x: 20, y: 8 } });
  await page.keyboard.type("let q = queue(gpu0)");
  await expect(app.editor.locator(".cm-line")).toHaveText(lines.with(1, "let q = queue(gpu0)"));
});

test("a breakpoint moves to the next line that can stop", async ({ app, page }) => {
  await app.open();
  await app.run("print(1)\n// nothing\nfn unused() {\n  print(2)\n}\nprint(3)");
  const numbers = page.locator(".cm-lineNumbers");
  for (const line of ["2", "5"]) await numbers.getByText(line, { exact: true }).click();
  await expect(numbers.locator(".line-breakpoint")).toHaveText(["4", "6"]);
});

test("the picker has room for the drafts", async ({ app }) => {
  await app.openLesson("hazards");
  await app.run(`//! Mine\n${LESSONS.get("hazards")}`);
  await app.openLesson("leaves");
  await openPicker(app);
  await expect(app.button(/^Mine/)).toBeInViewport({ ratio: 1 });
});

test("an edit that cannot be saved is given up only if the user says so", async ({ app, page }) => {
  await app.open();
  await page.evaluate(() => {
    navigator.storage.persist = async () => (globalThis.askedToPersist = true);
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await app.run("print(41 + 1)");
  expect(await page.evaluate(() => globalThis.askedToPersist)).toBe(true);
  const beginAnother = async (answer) => {
    page.once("dialog", (question) => question[answer]());
    await openPicker(app);
    await app.button("New program in .dag").click();
  };
  await beginAnother("dismiss");
  await expect(app.editor).toHaveText("print(41 + 1)");
  await expect(app.alert).toContainText("storage is full");
  await beginAnother("accept");
  await expect(app.editor).not.toContainText("41");
});

test("an idle tab does not bring an older text back", async ({ app, context }) => {
  await app.open();
  await app.run("print(0)");
  const [busy, later] = [new App(await context.newPage(), app.url), new App(await context.newPage(), app.url)];
  await busy.open();
  await busy.run("print(1)");
  await app.page.goto("about:blank");
  await later.open();
  await expect(later.editor).toHaveText("print(1)");
});

test("with dumps on show, nothing acts on the hidden program", async ({ app, page }) => {
  await app.open();
  await page.locator("#pick-folder").setInputFiles("tests/dumps/diamond/cleanup_on");
  await expect(page).toHaveTitle("cleanup_on · Dagscope");
  expect((await app.export("Whole graph as DOT")).name).toBe("cleanup_on.dot");
  await page.keyboard.press("ControlOrMeta+Enter");
  await app.button("Share").click();
  await expect(page.getByText("not imported files")).toBeVisible();
  await app.button("More").click();
  for (const item of [/^Policies/, /^Compare/, /^Edit devices/]) await expect(app.button(item)).toBeDisabled();
  await expect(app.button("Return to my program")).toBeVisible();
});

test("a saved run reopens with its WGSL and its goals", async ({ app, page }) => {
  await app.open();
  await app.run("//@ goal no race\nkernel idle() {}\nqueue(gpu0).launch(idle(), over: 1)");
  const saved = await app.export("Saved run");
  await app.run("print(1)");
  await app.openFiles({ name: saved.name, mimeType: "", buffer: saved.bytes });
  await expect(page.locator(".goal.is-met")).toHaveCount(1);
  await app.tab("WGSL").click();
  await expect(page.getByRole("textbox", { name: "Generated WGSL" })).toContainText("@compute");
});

test("output that the text no longer gives is marked", async ({ app, page }) => {
  await app.open();
  await app.run("print(1)");
  await app.run("print(");
  await expect(page.getByText("From the last program that compiled")).toBeVisible();
});
