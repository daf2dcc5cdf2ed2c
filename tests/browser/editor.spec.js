import { LESSONS, expect, test } from "./support/app.js";

test("a mistake is shown under its line with a suggestion, until it is mended", async ({ app, page }) => {
  await app.open();
  await app.run("let total = 1\nprint(totl)");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("totl");
  await expect(page.locator(".problem-note")).toHaveAttribute("data-message", /did you mean total/);
  await expect(app.findings).toContainText("line 2");
  await app.run("let total = 1\nprint(total)");
  await expect(page.locator(".problem-note")).toHaveCount(0);
  await expect(app.output).toHaveText(["1"]);
});

test("a WGSL mistake points into the user's own text", async ({ app, page }) => {
  await app.open();
  await app.run("kernel k(y: write f32) {\n  y[i] = missing;\n}");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("missing");
});

test("built-ins complete, and explain themselves on hover", async ({ app, page }) => {
  await app.open();
  await app.paste("let a = ");
  await page.keyboard.type("host_acc");
  await expect(page.getByRole("option", { name: "host_accessor" })).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(app.editor).toHaveText("let a = host_accessor");
  await app.run("print(1)");
  await app.editor.getByText("print").first().hover({ position: { x: 8, y: 8 } });
  await expect(page.locator(".help-card")).toContainText("print(");
});

test("the other tab shows the generated WGSL", async ({ app, page }) => {
  await app.open();
  await app.tab("WGSL").click();
  await expect(page.getByRole("textbox", { name: "Generated WGSL" })).toContainText("@compute");
});

test("stepping into linalg shows its source below the call", async ({ app, page }) => {
  const library = page.getByRole("textbox", { name: "The linalg library" });
  await app.open();
  await app.run(`use linalg\nlet b = buffer(f32, 2, fill: 3.0)
gemm(queue(gpu0), 1, 1, 1, b[0..1], b[0..1], b[1..2])\nprint(host_accessor(b)[1])`);
  await app.stepTo("q.launch(gemm");
  await expect(library.locator(".line-current")).toBeInViewport();
  await expect(app.editor.locator(".line-current")).toContainText("gemm(queue(gpu0)");
  await app.stepTo("print(");
  await expect(library).toHaveCount(0);
});

test("markup in names and output stays text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)>'&amp;";
  await app.open();
  await app.run(`//! ${markup}\n//! ${markup}\nlet q = queue(gpu0)
let b = buffer(f32, 4, name: "${markup}")\nq.fill(b, 1.0, name: "${markup}")\nprint("${markup}")`);
  await expect(app.output).toHaveText([markup]);
  await expect(app.guide).toContainText(markup);
  await expect(app.graph).toContainText("<img");
  await expect(page.locator("img:not(.cm-widgetBuffer)")).toHaveCount(0);
});

test("a file from Windows and text pasted from a slide run the same", async ({ app }) => {
  await app.open();
  await app.openFiles({ name: "week 1.dag", mimeType: "", buffer: Buffer.from('\ufeffprint("é")\r\nprint(2)\r\n') });
  await expect(app.output).toHaveText(["é", "2"]);
  await app.run("print(\u00a0“hi”)");
  await expect(app.output).toHaveText(["hi"]);
});

test("a dropped program opens as a new draft, and is saved under its name", async ({ app, page }) => {
  await app.open();
  await app.run("//! Mine\nprint(1)");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["print(2)\n"], "theirs.dag"));
    return transfer;
  });
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(app.output).toHaveText(["2"]);
  const saved = await app.download(() => page.keyboard.press("ControlOrMeta+s"));
  expect([saved.name, String(saved.bytes)]).toEqual(["theirs.dag", "print(2)\n"]);

  await app.button(/^Draft/).click();
  await app.button(/^Mine/).click();
  await expect(app.output).toHaveText(["1"]);
});

test("an edited lesson comes back on reload, and the lesson itself is unharmed", async ({ app }) => {
  await app.openLesson("hazards");
  await app.run(`${LESSONS.get("hazards")}print("mine")`);
  await app.reload();
  await app.button("Go to the end").click();
  await expect(app.output.last()).toHaveText("mine");
  await app.openLesson("hazards");
  await app.button("Go to the end").click();
  await expect(app.output.filter({ hasText: "mine" })).toHaveCount(0);
});
