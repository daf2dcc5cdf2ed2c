import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { host } from "../../scripts/lib/host.js";
import { expect, test } from "./support/app.js";

test.use({ serviceWorkers: "allow" });

/** The packed site, unpacked elsewhere and served under a sub-path. */
async function unpacked(testInfo) {
  const folder = testInfo.outputPath("site");
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-xzf", "dagscope-site.tar.gz", "-C", folder]);
  return { folder, ...(await host(folder, "/courses/gpu%20101/")) };
}

const keptForOffline = (page) => page.waitForFunction(() => navigator.serviceWorker.controller !== null);

test("the packed site works under a sub-path, and then with its server gone", async ({ app, page }, testInfo) => {
  const site = await unpacked(testInfo);
  app.url = site.url;
  await app.open();
  await app.stepTo("print(");
  await expect(app.output).toHaveText(["z starts with [4.5, 4.5, 4.5]"]);

  await keptForOffline(page);
  site.close();
  await app.openLesson("hazards");
  await app.run("print(6 * 7)");
  await expect(app.output).toHaveText(["42"]);
});

test("a new release shows on the next load, and is the one kept for offline use", async ({ app, page }, testInfo) => {
  const site = await unpacked(testInfo);
  app.url = site.url;
  await app.open();
  await keptForOffline(page);

  const index = join(site.folder, "index.html");
  writeFileSync(index, readFileSync(index, "utf8").replace("<body>", '<body data-release="next">'));
  execFileSync(process.execPath, ["scripts/bundle.js", site.folder]);
  await app.reload();
  await expect(page.locator("body")).toHaveAttribute("data-release", "next");

  await expect
    .poll(() =>
      page.evaluate(async () => {
        const { installing, waiting } = await navigator.serviceWorker.ready;
        return (await caches.keys()).length === 2 && !installing && !waiting;
      }),
    )
    .toBe(true);
  site.close();
  await app.reload();
  await expect(page.locator("body")).toHaveAttribute("data-release", "next");
});

test("the kept page and manual stand in for a host that redirects, and then fails", async ({ app, page }) => {
  let isDown = false;
  const site = await host("dist", "/", (request, response) => {
    if (isDown) return response.writeHead(503).end("Down for maintenance");
    return request.url === "/index.html" && response.writeHead(308, { location: "/" }).end();
  });
  app.url = site.url;
  await app.open();
  await keptForOffline(page);

  isDown = true;
  await app.reload();
  site.close();
  await app.reload();
  await app.run("print(6 * 7)");
  await expect(app.output).toHaveText(["42"]);
  await page.goto(`${site.url}manual.html`);
  await expect(page.getByRole("heading", { name: "CUDA, HIP and SYCL", exact: true })).toBeVisible();
});

test("the site has the licence notices of what it carries, and no file that a host would refuse", () => {
  const notices = readFileSync("dist/licences.txt", "utf8");
  for (const name of ["LLVM Exceptions", "musl", "@codemirror/view", "SIL OPEN FONT LICENSE", "leptos"]) {
    expect(notices).toContain(name);
  }
  const sizes = readdirSync("dist/compiler").map((name) => statSync(join("dist/compiler", name)).size);
  expect(Math.max(...sizes)).toBeLessThan(25 << 20);
});
