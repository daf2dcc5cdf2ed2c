import { App, expect, test } from "./support/app.js";

const COUNTING = (turns) => `
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 4096, fill: 0.0)
for turn in 0..${turns} {
  q.launch(bump(y))
  print(host_accessor(y, read)[0])
}
`;
const ENDLESS = 'print("begun")\nwhile true { }';

/** The worker that runs the editor's program. */
const worker = (page) => page.workers()[0];

test("a lost device ends the run with a finding, and the CPU is offered @webgpu", async ({ app, page }) => {
  await app.open();
  await worker(page).evaluate(() => {
    const { createCommandEncoder } = globalThis.GPUDevice.prototype;
    let encoders = 0;
    globalThis.GPUDevice.prototype.createCommandEncoder = function (...descriptor) {
      if (++encoders === 5) this.destroy();
      return createCommandEncoder.apply(this, descriptor);
    };
  });
  await app.run(COUNTING(20));
  await expect(app.alert).toContainText("lost its device");
  await app.button("Run on the CPU").click();
  await expect(app.backend).toHaveText(/^CPU/);
  await app.settled();
  await app.button("Go to the end").click();
  await expect(app.output.last()).toHaveText("20.0");
});

test("a browser that lacks the newest limits still gives a device @webgpu", async ({ app, page }) => {
  const olderBrowser = () => {
    const [adapter, limits] = [globalThis.GPUAdapter.prototype, globalThis.GPUSupportedLimits.prototype];
    for (const name of Object.keys(limits)) if (/In(Vertex|Fragment)Stage/.test(name)) delete limits[name];
    const { requestDevice } = adapter;
    adapter.requestDevice = async function (descriptor) {
      const unknown = Object.keys(descriptor.requiredLimits).find((name) => !(name in limits));
      if (unknown) throw new DOMException(`${unknown} is not recognised`, "OperationError");
      return requestDevice.call(this, descriptor);
    };
  };
  await page.route("**/boot-*.js", async (route) => {
    const script = await (await route.fetch()).text();
    await route.fulfill({ contentType: "text/javascript", body: `(${olderBrowser})();${script}` });
  });
  await app.open();
  await app.run(COUNTING(1));
  expect(await worker(page).evaluate(() => "maxStorageBuffersInVertexStage" in globalThis.GPUSupportedLimits.prototype)).toBe(false);
  await expect(app.backend).toHaveText(/^WebGPU/);
  await expect(app.output).toHaveText(["1.0"]);
});

test("an allocation that the adapter really refuses is a finding on its line @webgpu", async ({ app, page }) => {
  await app.open();
  await worker(page).evaluate(() => {
    const { createBuffer } = globalThis.GPUDevice.prototype;
    globalThis.GPUDevice.prototype.createBuffer = function (descriptor) {
      return createBuffer.call(this, { ...descriptor, size: descriptor.size >= 64 << 20 ? 2 ** 45 : descriptor.size });
    };
  });
  await app.run(COUNTING(1).replace("4096", "16_777_216"));
  await expect(app.findings).toContainText(/limit.*line \d/s);
  await app.run(COUNTING(1));
  await expect(app.output).toHaveText(["1.0"]);
});

test("a crash of the worker keeps the text and the run so far, and is not run again on load", async ({ app, page }) => {
  await app.open();
  await app.paste(ENDLESS);
  await expect(app.button("1 line still to come").or(app.output.filter({ hasText: "begun" }))).toBeVisible();
  await worker(page).evaluate(() => {
    setTimeout(() => {
      throw new WebAssembly.RuntimeError("unreachable");
    });
  });
  await expect(app.alert).toContainText("crashed");
  await app.button("Go to the end").click();
  await expect(app.output).toHaveText(["begun"]);
  await app.reload();
  await expect(app.alert).toContainText("has not been run");
  await expect(app.editor).toContainText("while true");
  await app.run("print(1)");
  await expect(app.output).toHaveText(["1"]);
});

test("an endless loop can be stepped meanwhile, pauses after 30 s, continues and stops", async ({ app, page }) => {
  await app.open();
  await app.paste(ENDLESS);
  await expect(app.button("1 line still to come").or(app.output.filter({ hasText: "begun" }))).toBeVisible();
  await app.stepTo("begun");
  await expect(app.output).toHaveText(["begun"]);
  await page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() + 30_000;
  });
  await expect(app.alert).toContainText("paused");
  await app.button("Continue").click();
  await expect(app.alert).toHaveCount(0);
  await app.button("Stop").click();
  await expect(app.alert).toContainText("stopped");
});

test("each limit gives its finding, and the page goes on working @both", async ({ app }) => {
  await app.open();
  for (const program of [
    `print(${"(".repeat(300)}1${")".repeat(300)})`,
    "fn deeper(n) { return deeper(n + 1) }\ndeeper(0)",
    `kernel k(y: write f32) { ${"if true { ".repeat(200)}${"}".repeat(200)} }`,
    `kernel k(y: write f32) { y[i] = 1.0${" + y[i]".repeat(900)}; }`,
    "kernel k(y: write f32) { var big: array<f32, 100000>; y[i] = big[i]; }",
    "kernel k(y: read_write f32) { while y[i] < 1.0 { } }\nqueue(gpu0).launch(k(buffer(f32, 1, fill: 0.0))).wait()",
    "let m = mutex()\nm.lock()\nlet all = []\nwhile true { all.push(thread { m.lock() }) }",
    Array.from({ length: 65 }, (_, index) => `device d${index} { }`).join("\n"),
    "device big { memory: 80 GiB }\nlet b = buffer(f32, 1_000_000_000, fill: 1.0)\nhost_accessor(b, write)[0] = 2.0",
    'let text = "x"\nwhile true { text = text + text }',
  ]) {
    await app.run(program);
    await expect(app.findings, program.slice(0, 60)).toContainText(/^limit/);
    await expect(app.alert).toHaveCount(0);
  }
  await app.openFiles({ name: "huge.dag", mimeType: "", buffer: Buffer.alloc(9 << 20, " ") });
  await expect(app.alert).toContainText("the limit is 8 MiB");
  await app.run(COUNTING(1));
  await expect(app.output).toHaveText(["1.0"]);
});

test("full storage is reported, with a download of the text", async ({ app, page }) => {
  await app.open();
  await page.evaluate(() => {
    for (let size = 1 << 23, count = 0; size >= 1; count++) {
      try {
        localStorage.setItem(`ballast ${count}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  const text = `print("${"long ".repeat(1000)}")`;
  await app.run(text);
  await expect(app.alert).toContainText("storage is full");
  expect(String((await app.download(() => app.button("Download the program").click())).bytes)).toBe(text);
});

test("denied storage is reported, and programs still run", async ({ app, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  });
  await app.open();
  await app.run("print(1)");
  await expect(app.output).toHaveText(["1"]);
  await expect(app.alert).toContainText("does not allow storage");
});

test("a cut-off link and an unknown lesson are named, and the draft stays", async ({ app, page }) => {
  await app.open();
  await app.run("print(41 + 1)");
  const link = await app.shareLink();
  await page.goto("about:blank");
  await page.goto(link.slice(0, -9));
  await expect(app.alert).toContainText("cut off");
  await expect(app.output).toHaveText(["42"]);
  await app.openLesson("hazzards");
  await expect(app.alert).toContainText("The nearest is hazards");
});

test("a reload in mid-edit loses no keystroke", async ({ app, page }) => {
  await app.open();
  await app.paste("print(");
  await page.keyboard.type("123");
  await app.reload();
  await expect(app.editor).toHaveText("print(123");
});

test("two tabs that edit one draft each keep their own text", async ({ app, context }) => {
  await app.open();
  await app.run("print(0)");
  const other = new App(await context.newPage(), app.url);
  await other.open();
  await other.run("print(2)");
  await app.run("print(1)");
  await Promise.all([app.reload(), other.reload()]);
  await expect(app.editor).toHaveText("print(1)");
  await expect(other.editor).toHaveText("print(2)");
});

test("200 edits and runs leave wasm memory and live GPU buffers level @webgpu", async ({ app, page }) => {
  test.slow();
  await app.open();
  await worker(page).evaluate(() => {
    const [{ createBuffer }, { destroy }] = [globalThis.GPUDevice.prototype, globalThis.GPUBuffer.prototype];
    globalThis.liveBuffers = new Set();
    globalThis.GPUDevice.prototype.createBuffer = function (descriptor) {
      const buffer = createBuffer.call(this, descriptor);
      globalThis.liveBuffers.add(buffer);
      return buffer;
    };
    globalThis.GPUBuffer.prototype.destroy = function () {
      globalThis.liveBuffers.delete(this);
      destroy.call(this);
    };
  });
  const bindings = await page.locator("link[rel=modulepreload]").evaluate((link) => link.href);
  const wasmBytes = async (url) => (await import(url)).initSync().memory.buffer.byteLength;
  const cycle = async (from, to) => {
    for (let edit = from; edit < to; edit++) {
      await app.paste(COUNTING(2).replace("+= 1.0", `+= ${edit}.0`).trim());
      await page.keyboard.press("ControlOrMeta+Enter");
      await expect(app.output.last()).toHaveText(`${2 * edit}.0`);
    }
    const buffers = await worker(page).evaluate(() => globalThis.liveBuffers.size);
    return { buffers, page: await page.evaluate(wasmBytes, bindings), worker: await worker(page).evaluate(wasmBytes, bindings) };
  };
  const [early, late] = [await cycle(1, 101), await cycle(101, 201)];
  expect(late.buffers).toBe(early.buffers);
  expect(late.page - early.page).toBeLessThanOrEqual(1 << 19);
  expect(late.worker - early.worker).toBeLessThanOrEqual(1 << 20);
});
