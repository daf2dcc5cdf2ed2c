import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { host } from "../../scripts/lib/host.js";
import { expect as promptly, test } from "./support/app.js";

// Each test has a browser of its own, so each one that edits C++ loads the compiler anew. They are few and long.
test.slow();
test.use({ actionTimeout: 150_000 });
const expect = promptly.configure({ timeout: 150_000 });

const CUDA = readFileSync("assets/new.cu", "utf8");
/** A compiled lesson is far smaller, and the compiler's own files are all larger. */
const LEAST_COMPILER_BYTES = 1 << 21;

/** The sizes of the files that come from the compiler's folder, as they come. */
function watchDownloads(context) {
  const sizes = [];
  context.on("response", (response) => {
    if (response.url().includes("/compiler/")) sizes.push(Number(response.headers()["content-length"]));
  });
  return sizes;
}

async function typeInto(app, file, text) {
  await app.tab(file).click();
  await app.page.getByRole("textbox", { name: file, exact: true }).focus();
  await app.page.keyboard.press("ControlOrMeta+a");
  await app.page.keyboard.insertText(text);
  await app.settled();
}

async function toEnd(app) {
  await app.slider.focus();
  await app.page.keyboard.press("End");
}

test("a .dag user fetches none of the compiler, and bundled C++ opens without it", async ({ app, context, page }) => {
  const sizes = watchDownloads(context);
  await app.openLesson("hazards");
  await app.run("print(6 * 7)");
  expect(sizes).toEqual([]);

  for (const [language, file, printed] of [
    ["CUDA", "main.cu", "2 2046"],
    ["HIP", "main.hip", "2 2046"],
    ["SYCL", "main.cpp", "2 2046"],
  ]) {
    await page.getByTitle("Lessons and drafts").click();
    await app.button(`New program in ${language}`).click();
    await expect(app.tab(file)).toBeVisible();
    await app.settled();
    await expect(app.output).toHaveText([printed]);
  }
  await expect(app.backend).toContainText("CPU");
  expect(sizes).toHaveLength(3);
  expect(Math.max(...sizes)).toBeLessThan(LEAST_COMPILER_BYTES);
});

test("a lesson switches between its languages, and the address follows", async ({ app, context, page }) => {
  const sizes = watchDownloads(context);
  await app.open("?lesson=kernel&language=cuda");
  await page.getByRole("group", { name: "Language" }).getByRole("button", { name: "HIP" }).click();
  await expect(page).toHaveURL(/lesson=kernel&language=hip/);
  await app.reload();
  await app.stepTo("hipDeviceSynchronize");
  expect(Math.max(...sizes)).toBeLessThan(LEAST_COMPILER_BYTES);
});

test("pasted CUDA is compiled, stepped, shown its mistakes, and given devices", async ({ app, page }) => {
  await app.open();
  await app.paste(CUDA.replace("2.0f", "3.0f"));
  await expect(page.getByRole("progressbar", { name: /Fetching the C\+\+ compiler/ })).toBeVisible();
  await app.settled();
  await app.stepTo("scale<<<");
  await expect(app.graph.locator("text", { hasText: "scale" }).first()).toBeVisible();
  await expect(app.editor.locator(".syntax-keyword", { hasText: "<<<" })).toBeVisible();
  await toEnd(app);
  await expect(app.output).toHaveText(["3 3069"]);

  await app.run(CUDA.replace("x[i] *= a", "x[i] *= factor"));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("factor");
  await expect(app.findings.first()).toContainText("line 6");

  await app.run("template <int N> struct T { static const int v = T<N + 1>::v; };\nint main() { return T<0>::v; }");
  await expect(app.findings.first()).toContainText(/maximum depth|nests very deeply/);

  await app.run('#include <cstdio>\nint main() {\n  int n;\n  cudaGetDeviceCount(&n);\n  fprintf(stderr, "%d\\n", n);\n  return 3;\n}');
  await app.more("Edit devices");
  await app.button("Add a device").click();
  await page.keyboard.press("Escape");
  await app.settled();
  await expect(app.editor).toContainText("//@ device gpu1 { like: h100, memory: 2 GiB }");
  await toEnd(app);
  await expect(app.output).toHaveText(["2", "(exit status 3)"]);
});

test("a dropped folder has a tab for each file, and survives a reload, a link and a saved run", async ({ app, page }, testInfo) => {
  const folder = testInfo.outputPath("week 1");
  for (const [name, text] of Object.entries({
    "sum.cu": '#include "lib/say.h"\n#include "../common/n.h"\nint main() {\n  say(N);\n}\n',
    "lib/say.h": "void say(int n);\r\n",
    "lib/say.cu": '#include <cstdio>\n#include "say.h"\nvoid say(int n) {\n  printf("n is %d\\n", n);\n}\n',
    "solution/sum.cu": "int main() {}",
    "README.md": "# Week 1",
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const tabs = page.getByRole("tablist", { name: "Form of the program" }).getByRole("tab");
  await app.open();
  await page.locator("#pick-folder").setInputFiles(folder);
  await expect(app.alert).toContainText("solution/sum.cu");
  await app.settled();
  await expect(app.findings.first()).toContainText("is not one of the program's files");

  await app.openFiles({ name: "n.h", mimeType: "", buffer: Buffer.from("#define N 4\n") });
  await expect(tabs).toHaveText(["sum.cu", "lib/say.cu", "lib/say.h", "common/n.h"]);
  await app.settled();
  await app.stepTo("printf(");
  await expect(app.tab("lib/say.cu")).toHaveAttribute("aria-selected", "true");

  await typeInto(app, "common/n.h", "#define N 5\n");
  await expect(app.tab("common/n.h")).toHaveAttribute("aria-selected", "true");
  await expect(app.output).toHaveText(["n is 5"]);
  const [link, saved] = [await app.shareLink(), await app.export("Saved run")];
  const isWhole = async () => {
    await expect(tabs).toHaveCount(4);
    await app.settled();
    await expect(app.output).toHaveText(["n is 5"]);
  };
  await app.reload();
  await isWhole();
  await app.openLesson("hazards");
  await app.openFiles({ name: saved.name, mimeType: "", buffer: saved.bytes });
  await isWhole();
  await app.openLesson("hazards");
  await page.goto(link);
  await isWhole();

  await app.button("Add or change files").click();
  await page.getByLabel("Name of common/n.h").fill("n.h");
  await page.mouse.click(5, 5);
  await expect(tabs.last()).toHaveText("n.h");
});

test("goals, predictions, Compare and Search seeds work on C++", async ({ app, page }) => {
  const text = `//! Two streams
//@ goal no race
//@ goal same output
#include <cstdio>
__global__ void set(int *p, int value) { *p = value; }
int main() {
  int *p;
  cudaStream_t a, b;
  cudaMallocManaged(&p, 4);
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  set<<<1, 1, 0, a>>>(p, 1);
  set<<<1, 1, 0, b>>>(p, 2);
  //@ predict blocks
  cudaDeviceSynchronize();
  printf("%d\\n", *p);
  cudaFree(p);
}`;
  await app.open();
  await app.openFiles({ name: "two.cu", mimeType: "", buffer: Buffer.from(text) });
  await expect(app.tab("two.cu")).toBeVisible();
  await app.settled();
  await app.stepTo("cudaDeviceSynchronize");
  const prediction = page.getByRole("group", { name: "Prediction" });
  await prediction.getByRole("button", { name: "Yes" }).click();
  await expect(prediction).toContainText("Right.");

  await app.more("Policies");
  await app.button("Search seeds").click();
  await expect(page.locator(".seed-search")).toContainText(/it prints “\d” in place of “\d”/);
  await page.keyboard.press("Escape");

  await app.run(text.replace("b>>>", "a>>>"));
  await toEnd(app);
  await expect(page.locator(".goals")).toContainText("Solved");
  await app.more("Compare");
  await expect(page.locator(".differences div", { hasText: "Copies" }).locator("dd")).toHaveText(/^(\d+) vs \1$/);
});

test("a program that is too large is offered a smaller size, and a dry run", async ({ app }) => {
  await app.open();
  await app.paste(`#include <cstdio>
#define BLOCKS (1 << 20)
__global__ void spin(float *x) {
  float sum = 0;
  for (int k = 0; k < 500; k++) sum += x[k];
  if (sum > 1) x[600] = sum;
}
int main() {
  float *x;
  cudaMalloc(&x, 65536);
  cudaMemset(x, 0, 65536);
  spin<<<BLOCKS, 256>>>(x);
  cudaFree(x);
  puts("done");
}`);
  await app.button("Set BLOCKS to 131072").click();
  await expect(app.editor).toContainText("#define BLOCKS 131072");
  await app.button("Run it dry").click();
  await app.settled();
  await expect(app.backend).toContainText("dry");
  await toEnd(app);
  await expect(app.output.last()).toContainText("done");
});

test("a file of the wrong kind is named, and the program stays", async ({ app }) => {
  await app.open();
  await app.run("print(1)");
  await app.openFiles({ name: "kernel.cu", mimeType: "", buffer: Buffer.from("\x89PNG\r\n", "latin1") });
  await expect(app.alert).toContainText("kernel.cu: this is not a program: it looks like a PNG picture");
  await app.openFiles({ name: "notes.pdf", mimeType: "", buffer: Buffer.from("%PDF-1.7") });
  await expect(app.alert).toContainText("a PDF document");
  await expect(app.editor).toHaveText("print(1)");
});

test("a compiler that cannot be fetched says so, and can be tried again", async ({ page, site }) => {
  await page.goto(site.url);
  await page.context().route("**/compiler/*", (route) => route.fulfill({ status: 503 }));
  await page.getByRole("textbox", { name: "Program", exact: true }).fill('#include <cstdio>\nint main() { puts("here"); }');
  await expect(page.getByRole("alert")).toContainText("could not be loaded (the site answered 503)");
  await page.context().unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.locator(".output-line")).toHaveText(["here"]);
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the compiler is kept, and works with the server gone", async ({ app, page }) => {
    const site = await host("dist");
    app.url = site.url;
    await app.open();
    await app.run('#include <cstdio>\nint main() { puts("online"); }');
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    site.close();
    await app.reload();
    await app.run('#include <cstdio>\nint main() { puts("offline"); }');
    await expect(app.output).toHaveText(["offline"]);
  });
});
