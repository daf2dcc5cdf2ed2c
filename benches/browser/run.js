// Measures the site in dist/ in headless Chromium, on the CPU back end. Run `scripts/pack` first.
//
//   node benches/browser/run.js [download | start | record | step | pan | kernels | products | edit | snapshot]...

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/lib/chromium.js";
import { host } from "../../scripts/lib/host.js";
import { axpy, chain, gemm, unrolled } from "./programs.js";

const site = await host("dist");
const browser = await chromium.launch(launchOptions({ webgpu: false }));

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const spread = (values) => `median ${median(values).toFixed(1)} ms, worst ${Math.max(...values).toFixed(1)} ms`;
const report = (what, figure) => console.log(`${what.padEnd(44)} ${figure}`);

function nativeMs(program) {
  const command = ["bench", "--quiet", "--bench", "native_recording", "--", "--from-stdin"];
  return Number(execFileSync("cargo", command, { input: program, stdio: ["pipe", "pipe", "inherit"] }));
}

function commandMs(program) {
  const build = ["build", "--quiet", "--release", "--message-format=json"];
  const built = String(execFileSync("cargo", build, { maxBuffer: 1 << 28 })).trim().split("\n");
  const { executable } = built.map((line) => JSON.parse(line)).findLast((message) => message.executable);
  const began = performance.now();
  execFileSync(executable, ["run", "-", "--summary"], { input: program, stdio: "pipe" });
  return performance.now() - began;
}

/** Runs in the page: notes when each run begins and ends, and every task of 50 ms or more. */
function watch() {
  const seen = (window.seen = { longestTask: 0 });
  new MutationObserver(() => {
    const { status } = document.querySelector(".app").dataset;
    seen[status] ||= performance.now();
    // On a slow machine, a long run pauses and asks.
    if (status === "paused") setTimeout(() => document.querySelector(".notice button").click());
  }).observe(document, { subtree: true, attributeFilter: ["data-status"] });
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) seen.longestTask = Math.max(seen.longestTask, duration);
  }).observe({ type: "longtask" });
}

async function freshPage() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  await page.addInitScript(watch);
  await page.goto(site.url);
  await page.waitForFunction(() => window.seen.done);
  return page;
}

/** A page that has recorded `program`, with how long that took. */
async function recorded(program) {
  const page = await freshPage();
  await page.evaluate(() => Object.assign(window.seen, { recording: 0, done: 0, longestTask: 0 }));
  await page.locator("#pick-files").setInputFiles({ name: "bench.dag", mimeType: "", buffer: Buffer.from(program) });
  await page.waitForFunction(() => window.seen.done, null, { timeout: 0, polling: 250 });
  const { recording, done, longestTask } = await page.evaluate(() => window.seen);
  return { page, ms: done - recording, longestTask };
}

/** The main thread's time in script for each call of `act`, up to the second frame after it. */
async function scriptTimes(page, count, act) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () => {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    const { metrics } = await devtools.send("Performance.getMetrics");
    const ms = (name) => 1e3 * metrics.find((metric) => metric.name === name).value;
    // Work in promise callbacks, which is where the app does most of its own, is missing from ScriptDuration.
    return ms("TaskDuration") - ms("LayoutDuration") - ms("RecalcStyleDuration");
  };
  const times = [];
  for (let index = 0, before = await spent(); index < count; index++) {
    await act(index);
    const after = await spent();
    times.push(after - before);
    before = after;
  }
  return times;
}

/** From the keystroke that makes the text `program` until its run has ended, the wait for more typing included. */
async function editToStep(page, program) {
  await page.getByRole("textbox", { name: "Program", exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  const began = await page.evaluate(() => Object.assign(window.seen, { done: 0 }) && performance.now());
  await page.keyboard.insertText(program);
  await page.waitForFunction(() => window.seen.done, null, { timeout: 0, polling: 100 });
  return (await page.evaluate(() => window.seen.done)) - began;
}

async function wasmMiB(page) {
  const measure = async () => {
    const { name } = performance.getEntriesByType("resource").find(({ name }) => /(dagscope|full_worker)-\w+\.js$/.test(name));
    return (await import(name)).initSync().memory.buffer.byteLength / 2 ** 20;
  };
  const sizes = await Promise.all([page, ...page.workers()].map((realm) => realm.evaluate(measure)));
  return Math.round(sizes.reduce((sum, size) => sum + size));
}

const BENCHMARKS = {
  async download() {
    const page = await browser.newPage({ serviceWorkers: "block" });
    const fetched = new Set();
    page.context().on("request", (request) => fetched.add(new URL(request.url()).pathname.split("/").pop() || "index.html"));
    await page.goto(site.url);
    await page.locator(".app[data-status=done]").waitFor();
    await page.close();
    const kilobytes = (names) => Math.round(names.reduce((sum, name) => sum + gzipSync(readFileSync(`dist/${name}`)).length, 0) / 1e3);
    const files = readdirSync("dist");
    const first = (pattern) => kilobytes(files.filter((name) => fetched.has(name) && pattern.test(name)));
    report("Fetched before the first step, gzipped", `${first(/./)} KB: wasm ${first(/wasm$/)}, fonts ${first(/woff2$/)}`);
    report("  for C++, imports and exports, later", `${kilobytes(files.filter((name) => name.startsWith("full_worker")))} KB`);
  },

  async start() {
    const [times, work, devtools] = [[], [], await browser.newBrowserCDPSession()];
    for (let visit = 0; visit < 7; visit++) {
      const page = await freshPage();
      const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
      work.push(1e3 * Math.max(...processInfo.filter(({ type }) => type === "renderer").map(({ cpuTime }) => cpuTime)));
      times.push(await page.evaluate(() => window.seen.done));
      await page.close();
    }
    report("First visit, until ready to step", spread(times));
    report("  processor time of the page and its worker", spread(work));
  },

  async record() {
    const program = chain(1_000_000, "wait");
    const native = nativeMs(program);
    const { page, ms, longestTask } = await recorded(program);
    report("Recording 1,000,000 commands", `${ms.toFixed(0)} ms, ${(ms / native).toFixed(2)} times native`);
    const slider = page.getByRole("slider", { name: "Position in the run" });
    const [first, last] = await slider.evaluate(({ min, max }) => [Number(min), Number(max)]);
    report("  kept", `steps ${first} to ${last}, in ${await wasmMiB(page)} MiB of wasm memory`);
    report("  longest task meanwhile", longestTask ? `${longestTask} ms` : "under 50 ms");
    const input = await slider.elementHandle();
    const seek = (element, step) => {
      element.value = step;
      element.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const scattered = (index) => Math.round(first + ((index * 0.618) % 1) * (last - first));
    report("  seeking", spread(await scriptTimes(page, 60, (index) => input.evaluate(seek, scattered(index)))));
    await page.close();
  },

  async step() {
    for (const [name, program] of [["a loop", chain(1000, "none")], ["1,000 lines", unrolled(1000)]]) {
      const { page } = await recorded(program);
      const press = (index) => page.keyboard.press(index < 20 ? "PageUp" : "PageDown");
      report(`A step with 1,000 live nodes, from ${name}`, spread(await scriptTimes(page, 40, press)));
      await page.close();
    }
  },

  async pan() {
    const { page } = await recorded(unrolled(50_000));
    await page.getByRole("region", { name: "Command graph" }).hover();
    report("Panning with 50,000 live nodes", spread(await scriptTimes(page, 40, () => page.mouse.wheel(0, -120))));
    await page.close();
  },

  async snapshot() {
    const folder = mkdtempSync(join(tmpdir(), "dagscope-"));
    for (const events of [100_000, 1_000_000]) {
      const path = join(folder, `${events}.pickle`);
      const python = 1e3 * Number(execFileSync("python3", ["benches/browser/snapshot.py", String(events), path]));
      const page = await freshPage();
      const until = async (name, act) => {
        await page.evaluate(() => Object.assign(window.seen, { longestTask: 0 }));
        const began = performance.now();
        await act();
        await page.locator(name).waitFor({ timeout: 0 });
        const longestTask = await page.evaluate(() => window.seen.longestTask);
        const ms = performance.now() - began;
        return `${ms.toFixed(0)} ms, ${(ms / python).toFixed(1)} times Python's pickle.load; longest task ${longestTask} ms`;
      };
      const opening = await until(".what-if", () => page.locator("#pick-files").setInputFiles(path));
      report(`Opening a snapshot of ${events.toLocaleString("en")} events`, opening);
      report("  memory", `${await wasmMiB(page)} MiB of wasm, for a file of ${Math.round(statSync(path).size / 2 ** 20)} MiB`);
      report("  a step", spread(await scriptTimes(page, 20, () => page.keyboard.press("PageDown"))));
      report("  replaying it", await until(".replayed", () => page.getByRole("button", { name: "Replay" }).click()));
      await page.close();
    }
    rmSync(folder, { recursive: true });
  },

  async kernels() {
    for (const [name, program] of Object.entries({ axpy, gemm })) {
      const native = nativeMs(program);
      const { page, ms } = await recorded(program);
      report(`CPU back end in wasm: ${name}`, `${ms.toFixed(0)} ms, ${(native / ms).toFixed(2)} of native speed`);
      await page.close();
    }
  },

  async products() {
    const source = readFileSync("benches/products/product.cu", "utf8");
    const page = await freshPage();
    for (const [name, tiled] of Object.entries({ plain: 0, tiled: 1 })) {
      const program = `//@ define N=512 TILED=${tiled}\n${source}`;
      // The first run on each side compiles it.
      commandMs(program);
      await editToStep(page, program);
      const [native, times] = [[], []];
      for (let round = 0; round < 3; round++) {
        native.push(commandMs(program));
        await page.evaluate(() => Object.assign(window.seen, { recording: 0, done: 0 }));
        await page.keyboard.press("ControlOrMeta+Enter");
        await page.waitForFunction(() => window.seen.done, null, { timeout: 0, polling: 250 });
        times.push(await page.evaluate(() => window.seen.done - window.seen.recording));
      }
      const share = (median(native) / median(times)).toFixed(2);
      report(`CUDA matrix product, ${name}`, `${median(times).toFixed(0)} ms, ${share} of the command's speed`);
    }
    await page.close();
  },

  async edit() {
    const cuda = readFileSync("assets/new.cu", "utf8");
    const programs = {
      "CUDA with <cstdio>": cuda,
      "CUDA with <iostream>": cuda.replace("<cstdio>", "<iostream>").replace(/printf\(.*/, "std::cout << h_x[1] << std::endl;"),
      SYCL: readFileSync("assets/new.cpp", "utf8"),
    };
    for (const [name, program] of Object.entries(programs)) {
      const page = await freshPage();
      const fetched = [];
      page.context().on("response", (response) => fetched.push(Number(response.headers()["content-length"] ?? 0)));
      const times = [];
      for (let edit = 0; edit < 10; edit++) times.push(await editToStep(page, program.replace("2.0f", `${edit + 3}.0f`)));
      const megabytes = fetched.reduce((sum, bytes) => sum + bytes, 0) / 1e6;
      report(`First edit: ${name}`, `${times[0].toFixed(0)} ms, with ${megabytes.toFixed(0)} MB fetched`);
      report("  from the fourth on", spread(times.slice(3)));
      await page.close();
    }
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) await BENCHMARKS[name]();
  report("Load average", loadavg()[0].toFixed(1));
} finally {
  await browser.close();
  site.close();
}
