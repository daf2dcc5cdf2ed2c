// Takes a picture of the site in dist/.
//
//   node scripts/screenshot.js OUT.png [--lesson NAME | --file PATH] [--step N] [--size 1440x900] [--dark] [--webgpu]
//                                      [--press KEY | --click NAME]...

import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { launchOptions } from "./lib/chromium.js";
import { host } from "./lib/host.js";

const text = { type: "string" };
const flag = { type: "boolean" };
const { values, positionals, tokens } = parseArgs({
  allowPositionals: true,
  tokens: true,
  options: { lesson: text, file: text, step: text, size: text, press: text, click: text, dark: flag, webgpu: flag },
});
const [width, height] = (values.size ?? "1440x900").split("x").map(Number);

const site = await host("dist");
const browser = await chromium.launch(launchOptions({ webgpu: values.webgpu }));
try {
  const page = await browser.newPage({ viewport: { width, height }, colorScheme: values.dark ? "dark" : "light" });
  page.on("console", (message) => console.log(message.text()));
  page.on("pageerror", (error) => console.log(error.message));
  const recorded = () => page.locator(".app:not([data-status=recording])").waitFor();
  const button = (name) => page.getByRole("button", { name }).or(page.getByRole("tab", { name }));

  await page.goto(values.lesson ? `${site.url}?lesson=${values.lesson}` : site.url);
  await recorded();
  if (values.file) {
    await page.locator("input[type=file]").first().setInputFiles(values.file);
    await page.waitForTimeout(500);
    await recorded();
  }
  if (values.step) await page.getByRole("slider", { name: "Position in the run" }).fill(values.step);
  for (const { name, value } of tokens) {
    if (name === "press") await page.keyboard.press(value);
    if (name === "click") await button(value).or(page.getByText(value, { exact: true })).first().click();
  }
  // Long enough for the nodes to glide into place.
  await page.waitForTimeout(800);
  await page.screenshot({ path: positionals[0] });
} finally {
  await browser.close();
  site.close();
}
