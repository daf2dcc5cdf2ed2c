// The app as a user sees it. Every test fails on a console error, or on a request to another origin.

import { readFileSync, readdirSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { host } from "../../../scripts/lib/host.js";

export { expect };

/** Each bundled `.dag` lesson's name and text, in order. */
export const LESSONS = new Map(
  readdirSync("assets/lessons")
    .filter((file) => file.endsWith(".dag"))
    .sort()
    .map((file) => [file.replace(/^\w+-\d+-|\.dag$/g, ""), readFileSync(`assets/lessons/${file}`, "utf8")]),
);

export class App {
  constructor(page, url) {
    this.page = page;
    this.url = url;
    this.graph = page.getByRole("region", { name: "Command graph" });
    this.memory = page.getByRole("region", { name: "Memory" });
    this.guide = page.getByRole("region", { name: "Lesson" });
    this.inspector = page.getByRole("region", { name: "Inspector" });
    this.backend = page.getByRole("status", { name: "Back end" });
    this.editor = page.getByRole("textbox", { name: "Program", exact: true });
    this.output = page.getByRole("log", { name: "Output" }).locator(".output-line");
    this.slider = page.getByRole("slider", { name: "Position in the run" });
    this.alert = page.getByRole("alert");
    this.sentence = page.locator(".sentence");
    this.currentLine = page.locator(".cm-line.line-current:visible");
    this.findings = page.locator(".finding");
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  tab(name) {
    return this.page.getByRole("tab", { name });
  }

  async open(ending = "") {
    await this.page.goto(this.url + ending);
    await this.settled();
  }

  async openLesson(name) {
    await this.open(`?lesson=${name}`);
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  /** Waits until the text in the editor has been run, or refused. */
  async settled() {
    await this.page.locator(".app:not([data-status=recording], [aria-busy=true])").waitFor();
  }

  /** Replaces the program, as pasting does. */
  async paste(text) {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Replaces the program, and leaves the run at its last statement. */
  async run(text) {
    await this.paste(text.trim());
    await this.settled();
  }

  async openFiles(files) {
    await this.page.locator("#pick-files").setInputFiles(files);
  }

  /** Chooses one of the items under More, such as Policies, Compare or Help. */
  async more(item) {
    await this.button("More").click();
    await this.button(new RegExp(`^${item}`)).click();
  }

  /** Opens the menu of strides, the speed and the rarer moves. */
  async openStrides() {
    await this.button(/^by /).click();
  }

  async stepBy(stride) {
    await this.openStrides();
    await this.button(stride).click();
    await this.page.keyboard.press("Escape");
  }

  async keepGhosts() {
    await this.button("Search and thin the graph").click();
    await this.page.getByRole("switch", { name: "Keep ghosts" }).click();
    await this.page.keyboard.press("Escape");
  }

  async setPolicy(name, value) {
    await this.more("Policies");
    await this.page.getByRole("group", { name, exact: true }).getByRole("button", { name: value }).click();
    await this.page.keyboard.press("Escape");
    await this.settled();
  }

  async stepForward(times = 1) {
    for (let time = 0; time < times; time++) await this.button("Step forward").click();
  }

  async stepBack() {
    await this.button("Step back").click();
  }

  /** Goes to just after the first statement whose line holds `text`. */
  async stepTo(text) {
    await this.button("Go to the start").click();
    while (!(await this.currentLine.allTextContents()).some((line) => line.includes(text))) {
      expect(await this.isAtEnd(), `no statement holds ${text}`).toBe(false);
      await this.stepForward();
    }
  }

  async step() {
    return Number(await this.slider.inputValue());
  }

  async isAtEnd() {
    return this.slider.evaluate((slider) => slider.value === slider.max);
  }

  async liveNodes() {
    return Number((await this.slider.getAttribute("aria-valuetext")).match(/([\d,]+) live/)[1].replaceAll(",", ""));
  }

  async shareLink() {
    await this.button("Share").click();
    const link = await this.page.getByLabel("Link to this step").inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }

  /** The file that `act` makes the browser save. */
  async download(act) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  async export(format) {
    await this.more("Export");
    return this.download(() => this.button(new RegExp(`^${format}`)).click());
  }
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await host("dist");
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],

  app: async ({ context, page, site }, use) => {
    const faults = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("request", (request) => {
      if (/^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url())) faults.push(`a request to ${request.url()}`);
    });
    await use(new App(page, site.url));
    expect(faults).toEqual([]);
  },
});
