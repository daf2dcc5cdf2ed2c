import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { expect, test } from "./support/app.js";

const DUMPS = "tests/dumps/two_contexts/cleanup_on";

test("a folder of DPC++ dumps is stepped through file by file, and the program is kept", async ({ app, page }) => {
  await app.open();
  await app.run("print(6 * 7)");
  await page.locator("#pick-folder").setInputFiles(DUMPS);
  await expect(page.getByText("A dump holds no sizes")).toBeVisible();
  const counts = [await app.liveNodes()];
  while (!(await app.isAtEnd())) {
    await app.stepForward();
    counts.push(await app.liveNodes());
  }
  const files = readdirSync(DUMPS).sort(new Intl.Collator("en", { numeric: true }).compare);
  const nodesIn = (file) => readFileSync(`${DUMPS}/${file}`, "utf8").split("style=filled").length - 1;
  expect(counts).toEqual(files.map(nodesIn));
  await app.button("Return to my program").click();
  await expect(app.output).toHaveText(["42"]);
});

test("a file that is no dump is told what it looks like", async ({ app }) => {
  await app.open();
  await app.openFiles({ name: "graph.dot", mimeType: "", buffer: Buffer.from('{"name": "graph"}') });
  await expect(app.alert).toContainText(/graph\.dot.*looks like.*JSON/);
  await expect(app.currentLine).toContainText("scale");
});

test("exports are what Graphviz, Perfetto and a slide expect", async ({ app }) => {
  await app.open();
  const nodes = async (format) => {
    const plain = String(execFileSync("dot", ["-Tplain"], { input: (await app.export(format)).bytes }));
    return plain.match(/^node /gm).length;
  };
  expect(await nodes("Live graph as DOT")).toBe(await app.liveNodes());
  expect(await nodes("Whole graph as DOT")).toBeGreaterThan(10);

  const { traceEvents } = JSON.parse((await app.export("Trace as JSON")).bytes);
  expect(traceEvents).toContainEqual(expect.objectContaining({ ph: "X", name: "square" }));

  expect(String((await app.export("Graph as SVG")).bytes)).toMatch(/<svg.*scale/s);
  expect(String((await app.export("Memory chart as SVG")).bytes)).toMatch(/<svg.*gpu1/s);
  const png = await app.export("Graph as PNG");
  expect([png.name, png.bytes.toString("latin1", 1, 4)]).toEqual(["one-batch-two-gpus.png", "PNG"]);
  expect(png.bytes.readUInt32BE(16), "its width").toBeGreaterThan(600);
});

test("the exported graph has ghosts only while the screen does", async ({ app }) => {
  const exported = async () => String((await app.export("Graph as SVG")).bytes);
  await app.open();
  await app.stepTo("print(");
  expect(await exported()).not.toContain("<title>square on gpu0");
  await app.keepGhosts();
  expect(await exported()).toContain("<title>square on gpu0");
});

test("a saved run reopens at its step without running anything", async ({ app, page }) => {
  await app.open();
  await app.stepTo("print(");
  const [step, saved] = [await app.step(), await app.export("Saved run")];
  await app.run("print(1)");
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    // A request's first byte is its kind, and 0 starts a run.
    Worker.prototype.postMessage = function (request, transferred) {
      if (request[0] === 0) console.error("something was run");
      postMessage.call(this, request, transferred);
    };
  });
  await app.openFiles({ name: saved.name, mimeType: "", buffer: saved.bytes });
  await expect(app.output).toHaveText(["z starts with [4.5, 4.5, 4.5]"]);
  expect(await app.step()).toBe(step);

  await app.openFiles({ name: saved.name, mimeType: "", buffer: saved.bytes.subarray(0, 200) });
  await expect(app.alert).toContainText("cut off");
});
