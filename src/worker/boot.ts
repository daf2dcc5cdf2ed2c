// Starts the app's wasm inside a worker, from the module that the page has already compiled.

interface Bindings {
  initSync(options: { module: WebAssembly.Module }): unknown;
}

export interface Boot {
  bindings: string;
  module: WebAssembly.Module;
}

self.onmessage = async ({ data }: MessageEvent<Boot>) => {
  // Requests that arrive while the bindings load are kept for the handler that the wasm installs.
  const early: unknown[] = [];
  self.onmessage = (event) => early.push(event.data);
  try {
    const bindings = (await import(data.bindings)) as Bindings;
    bindings.initSync({ module: data.module });
    for (const request of early) self.dispatchEvent(new MessageEvent("message", { data: request }));
  } catch (error) {
    self.postMessage(String(error));
  }
};

// A trap in an async task, such as running out of memory, would otherwise leave the page waiting for ever.
self.addEventListener("unhandledrejection", ({ reason }) => self.postMessage(String(reason)));
