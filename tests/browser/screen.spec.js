// The screen in each of its forms: what can be read, and what can be reached.

import { readdirSync } from "node:fs";
import { expect, test } from "./support/app.js";

const SCREENS = {
  laptop: { width: 1366, height: 660, query: "", smallest: 13 },
  projector: { width: 1280, height: 720, query: "?present", smallest: 16 },
  "upright phone": { width: 375, height: 667, query: "", smallest: 13 },
  "sideways phone": { width: 667, height: 375, query: "", smallest: 13 },
};
const PHONES = [SCREENS["upright phone"], SCREENS["sideways phone"]];

const lessonOf = (file) => file.replace(/^\w+-\d+-|\.\w+$/g, "");
const LESSONS = [...new Set(readdirSync("assets/lessons").map(lessonOf))];

const size = ({ width, height }) => ({ width, height });

/** Steps through a lesson's beginning with a remote's key, and lists whatever is too small, cut off or missing. */
async function survey({ smallest, mayScroll }) {
  const faults = new Set();
  const slider = document.querySelector(".scrubber input");
  const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  for (let presses = 0; presses < 14 && slider.value !== slider.max; presses++) {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    for (const text of all(".graph-layers text")) {
      const pixels = text.getAttribute("font-size") * text.getScreenCTM().a;
      if (pixels < smallest - 0.05) faults.add(`${text.textContent} is ${pixels} px`);
    }
    for (const control of all(".transport button, .top-bar button, [role=tab]")) {
      const { left, right, bottom } = control.getBoundingClientRect();
      if (left < 0 || right > innerWidth || bottom > innerHeight) faults.add(`${control.textContent} is off the screen`);
    }
    const [voice] = all(".voice");
    if (voice.scrollWidth > voice.clientWidth || (!mayScroll && voice.scrollHeight > voice.clientHeight + 1)) {
      faults.add(`cut off: ${voice.textContent}`);
    }
    if (all(".pane").some((pane) => pane.clientHeight < 120)) faults.add(`no room beside: ${voice.textContent}`);
    dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown" }));
  }
  return [...faults];
}

async function chooseLesson(page, lesson) {
  await page.getByTitle("Lessons and drafts").click();
  await page.getByRole("dialog").locator("ol .lesson").nth(LESSONS.indexOf(lesson)).click();
  await expect(page).toHaveURL(new RegExp(`lesson=${lesson}(&|$)`));
  await expect(page.locator(".app")).toHaveAttribute("data-status", "done");
}

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`every lesson can be read on a ${name}`, async ({ app, page }) => {
    test.setTimeout(900_000);
    await page.setViewportSize(size(screen));
    await page.emulateMedia({ reducedMotion: "reduce" });
    await app.open(screen.query);
    for (const lesson of LESSONS) {
      await chooseLesson(page, lesson);
      expect.soft(await page.evaluate(survey, { ...screen, mayScroll: PHONES.includes(screen) }), lesson).toEqual([]);
    }
  });
}

// The tests above open the course in CUDA.
test("every lesson in SYCL can be read on a phone", async ({ app, page }) => {
  test.setTimeout(900_000);
  await page.setViewportSize(size(PHONES[0]));
  await page.emulateMedia({ reducedMotion: "reduce" });
  await app.openLesson("kernel&language=sycl");
  for (const file of readdirSync("assets/lessons").filter((file) => file.endsWith(".cpp"))) {
    await chooseLesson(page, lessonOf(file));
    await expect(page.getByRole("button", { name: "SYCL", includeHidden: true, pressed: true })).toHaveCount(1);
    expect.soft(await page.evaluate(survey, { ...PHONES[0], mayScroll: true }), file).toEqual([]);
  }
  await app.tab("Code").click();
  await expect(app.button("Show the lesson's comments")).toBeInViewport({ ratio: 1 });
});

test("the strip has one voice, and Why? opens the runtime's reasons", async ({ app, page }) => {
  await app.openLesson("two-gpus");
  await expect(app.inspector).toHaveCount(0);
  await app.stepForward();
  await expect(app.sentence).toHaveText(/^square reads what scale writes/);
  await expect(page.getByText("is submitted")).toHaveCount(0);
  await app.button("Why?").click();
  await expect(page.getByRole("list", { name: "Reasons" })).toContainText(/square is submitted.*This lesson/);
  await app.graph.locator(".node", { hasText: "square" }).click();
  await expect(app.inspector).toContainText("Kept: leaf of y");
  await app.button("Close the inspector").click();
  await expect(app.inspector).toHaveCount(0);
});

test("a lesson picks its panels, and the legend lists only what is drawn", async ({ app, page }) => {
  await app.open();
  await app.run("//@ show program timeline\nkernel idle() {}\nlet s = stream(gpu0)\ns.launch(idle(), over: 1).wait()");
  await expect(app.button("Program")).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByRole("group", { name: "Timeline", exact: true })).toBeVisible();
  await expect(page.locator(".lane-names span")).toHaveText(["host", "gpu0 · s"]);
  await expect(page.locator(".graph-legend li")).toHaveText(["kernel"]);
  await app.button("Runtime").click();
  await expect(app.graph.locator(".node.deleted")).toHaveCount(1);
});

test("presenting and the theme outlast a reload, and a remote reaches answers and the next lesson", async ({ app, page }) => {
  await page.setViewportSize(size(SCREENS.projector));
  await app.open("?lesson=hazards&present&theme=dark");
  await app.reload();
  await expect(page.locator("html[data-form=presenting][data-theme=dark]")).toHaveCount(1);
  await page.locator(".pane").getByRole("button", { name: "Maximise panel" }).click();
  let hasAnswered = false;
  while (page.url().includes("hazards")) {
    await page.keyboard.press("PageDown");
    for (const answer of await page.locator(".choice.is-right").all()) {
      await expect(answer).toBeInViewport({ ratio: 1 });
      hasAnswered = true;
    }
  }
  expect([hasAnswered, page.url()]).toEqual([true, expect.stringMatching(/present.*theme=dark/)]);
});

for (const phone of PHONES) {
  test(`a phone ${phone.width} wide reaches every panel and dialog`, async ({ app, page }) => {
    await page.setViewportSize(size(phone));
    await app.openLesson("two-gpus");
    for (const [tab, panel] of [["Code", app.editor], ["Memory", app.memory], ["Graph", app.graph]]) {
      await expect(panel).toBeHidden();
      await app.tab(tab).click();
      await expect(panel).toBeInViewport();
      await expect(app.button("Step forward")).toBeInViewport({ ratio: 1 });
    }
    await app.more("Edit devices");
    for (const name of ["Close", "Remove this device"]) await expect(app.button(name).first()).toBeInViewport({ ratio: 1 });
    await app.button("Close").click();
    await app.more("Help");
    await app.button("Take the tour").click();
    await expect(app.button("Go on")).toBeInViewport({ ratio: 1 });
    await expect(app.editor).toBeVisible();
    await app.button("Close the tour").click();
    await app.more("Compare");
    await expect(app.graph.first().locator(".node", { hasText: "scale" })).toBeAttached();
    expect((await app.graph.first().getByRole("application").boundingBox()).height).toBeGreaterThan(120);
  });
}

test("Help leads to the manual, whose links all lead somewhere", async ({ app, page }) => {
  await app.open();
  await app.more("Help");
  const [manual] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Read the manual" }).click()]);
  await expect(manual.getByRole("heading", { name: "Writing a lesson" })).toBeVisible();
  const broken = (links) => links.map((link) => link.hash).filter((hash) => !document.getElementById(hash.slice(1)));
  expect(await manual.locator('a[href^="#"]').evaluateAll(broken)).toEqual([]);
});

test("the overlap lesson opens on the devices' work, beside one half's three nodes", async ({ app, page }) => {
  await page.setViewportSize(size(SCREENS.laptop));
  await app.openLesson("overlap&language=cuda");
  await expect(app.button(/^Lesson 10 of 25 Overlap/)).toBeVisible();
  const copy = page.locator(".timeline .bar.command").first();
  const width = async () => (await copy.boundingBox()).width;
  await expect.poll(width).toBeGreaterThan(80);
  await app.button("Show the whole run").click();
  await expect.poll(width).toBeLessThan(20);
  await app.button("Show the devices’ work").click();
  await app.stepTo("cudaDeviceSynchronize");
  await expect.poll(width).toBeGreaterThan(80);
  for (const position of [-1, -2, -3]) await expect(app.graph.locator(".node").nth(position)).toBeInViewport({ ratio: 1 });

  await expect(app.sentence).toHaveText(/^The wait for everything on gpu0 ends at [\d.]+ ms\.$/);
  await app.button("Runtime").click();
  await expect(app.sentence).toContainText("6 nodes were deleted");
});

test("the Launch panel speaks of a SYCL kernel in SYCL's words", async ({ app, page }) => {
  await app.openLesson("block-memory&language=sycl");
  await app.button("Go to the end").click();
  await app.tab("Launch").first().click();
  const launch = page.getByRole("region", { name: "Launch" });
  await expect(launch).toContainText(/work-groups? of \d+ work-items/);
  await expect(launch).not.toContainText(/thread|block|warp/i);
  await expect(page.getByRole("group", { name: "Figures of the launch" })).toContainText("Local memory");
});
