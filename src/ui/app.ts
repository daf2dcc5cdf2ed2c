// What the wasm calls in JavaScript. It is a global, not an import, so that a worker loads none of it.

import { CompilerLine } from "./browser/compiler";
import { download, downloadPng, droppedFiles, pickedFiles } from "./browser/files";
import { WorkerLine } from "./browser/worker";
import { Editor, Listing } from "./program/editor";

/** The little of WebGPU that the page itself uses. */
interface WithGpu {
  gpu: { requestAdapter(options: { powerPreference: string }): Promise<{ info?: AdapterInfo } | null> };
}

interface AdapterInfo {
  vendor: string;
  architecture: string;
  description: string;
  isFallbackAdapter?: boolean;
}

/** Where service workers are missing or forbidden, the app works as before, online. */
function keepForOffline(): void {
  if ("serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(() => undefined);
}

/** Without this, a browser that is short of room may clear the drafts. A page on plain HTTP cannot ask. */
function askToKeepStorage(): void {
  if ("storage" in navigator) navigator.storage.persist().catch(() => undefined);
}

/** Most browsers leave the description empty, and that is all that wgpu passes on. */
async function adapterName(): Promise<string | undefined> {
  const { gpu } = navigator as Navigator & WithGpu;
  const info = (await gpu.requestAdapter({ powerPreference: "high-performance" }).catch(() => null))?.info;
  const name = info?.description || [info?.vendor, info?.architecture].join(" ").trim();
  if (!info?.isFallbackAdapter) return name || undefined;
  return name ? `${name} (software)` : "a software adapter";
}

/** The text of a file in a course's folder, which must be on this site. */
async function courseFile(folder: string, name: string): Promise<string> {
  const address = new URL(`${folder.replace(/\/*$/, "")}/${encodeURIComponent(name)}`, location.href);
  if (address.origin !== location.origin) throw new Error("a course must be on the same site as Dagscope");
  const response = await fetch(address, { mode: "same-origin", cache: "no-cache" });
  if (!response.ok) throw new Error(`the host answers ${response.status} for ${name}`);
  return response.text();
}

/** Says so if the wasm cannot be fetched or compiled, as nothing else would. */
function explainFailedStart({ message }: ErrorEvent): void {
  const loading = document.getElementById("loading");
  if (loading) loading.textContent = `Dagscope could not start (${message}). Reload, or try a newer browser.`;
}

addEventListener("error", explainFailedStart);

Object.assign(globalThis, {
  dagscope: {
    CompilerLine,
    Editor,
    Listing,
    WorkerLine,
    adapterName,
    askToKeepStorage,
    courseFile,
    download,
    downloadPng,
    droppedFiles,
    keepForOffline,
    pickedFiles,
  },
});
