// What the wasm calls in JavaScript. It is a global, not an import, so that a worker loads none of it.

import { download, downloadPng, droppedFiles, pickedFiles } from "./browser/files";
import { WorkerLine } from "./browser/worker";
import { Editor, Listing } from "./program/editor";

/** Where service workers are missing or forbidden, the app works as before, online. */
function keepForOffline(): void {
  if ("serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(() => undefined);
}

/** Says so if the wasm cannot be fetched or compiled, as nothing else would. */
function explainFailedStart({ message }: ErrorEvent): void {
  const loading = document.getElementById("loading");
  if (loading) loading.textContent = `Dagscope could not start (${message}). Reload, or try a newer browser.`;
}

addEventListener("error", explainFailedStart);

Object.assign(globalThis, {
  dagscope: { Editor, Listing, WorkerLine, download, downloadPng, droppedFiles, keepForOffline, pickedFiles },
});
