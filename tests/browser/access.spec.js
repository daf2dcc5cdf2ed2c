import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./support/app.js";

async function expectNoViolations(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
  expect.soft(found).toEqual([]);
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in the ${colorScheme} theme`, async ({ app, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await app.open();
    await expectNoViolations(page);
    await app.stepTo("done.wait()");
    await app.button("Replay the cleanup").click();
    await app.stepForward(5);
    await expectNoViolations(page);
    await app.button("Why?").click();
    await app.graph.getByRole("application").press("ArrowUp");
    for (const opener of [/^Lesson \d/, "Share", "Policies", "Help"]) {
      await (["Policies", "Help"].includes(opener) ? app.more(opener) : app.button(opener).click());
      await expectNoViolations(page);
      await page.keyboard.press("Escape");
    }
    await app.openLesson("stream-events");
    await app.button("Go to the end").click();
    for (const tab of ["Timeline", "Trace"]) {
      await app.tab(tab).click();
      await expectNoViolations(page);
    }
    await app.more("Compare");
    await app.run("print(missing)");
    await expectNoViolations(page);
  });
}

test("the keyboard alone reaches the controls, through the editor", async ({ app, page }) => {
  await app.open();
  const forward = app.button("Step forward");
  for (let presses = 0; !(await forward.evaluate((button) => button === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(100);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await expect(app.currentLine).toContainText("square");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Help" })).toContainText("Page Down");
});
