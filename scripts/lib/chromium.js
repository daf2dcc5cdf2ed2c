// Finds Chromium and says how to start it. Run on its own, it prints the path or fails.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium() {
  const onPath = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = [process.env.CHROMIUM, ...onPath, chromium.executablePath()].find((path) => path && existsSync(path));
  if (!found) throw new Error("Chromium was not found. Run scripts/test, or set CHROMIUM to its path.");
  return found;
}

/** Headless Chromium has a software WebGPU adapter with the flag, and none without it. */
export function launchOptions({ webgpu }) {
  return { executablePath: findChromium(), args: webgpu ? ["--enable-unsafe-webgpu"] : [] };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(findChromium());
