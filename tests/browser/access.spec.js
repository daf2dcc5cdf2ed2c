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
    for (const opener of [/^Lesson 1/, /^Policies/, "Share", "Help and keys"]) {
      await app.button(opener).click();
      await expectNoViolations(page);
      await page.keyboard.press("Escape");
    }
    await app.openLesson("stream-events");
    await app.button("Go to the end").click();
    for (const tab of ["Timeline", "API trace"]) {
      await app.tab(tab).click();
      await expectNoViolations(page);
    }
    await app.button("Compare").click();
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

test("presenter mode enlarges the type and keeps the controls in view", async ({ app, page }) => {
  await app.open();
  const size = () => app.currentLine.evaluate((line) => parseFloat(getComputedStyle(line).fontSize));
  const before = await size();
  await page.keyboard.press("p");
  expect(await size()).toBeGreaterThan(before * 1.15);
  for (const control of [app.button("Step forward"), app.button("Help and keys"), app.sentence]) {
    await expect(control).toBeInViewport({ ratio: 1 });
  }
});

test("on a phone the panels are tabs, and nothing is off the screen", async ({ app, page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await app.open();
  await app.stepForward();
  for (const [tab, panel] of [["Code", app.editor], ["Devices", app.memory], ["Graph", app.graph]]) {
    await expect(panel).toBeHidden();
    await app.tab(tab).click();
    await expect(panel).toBeInViewport();
  }
  for (const name of ["Step forward", "Share", "Help and keys", "More ways to move"]) {
    await expect(app.button(name)).toBeInViewport({ ratio: 1 });
  }
});
