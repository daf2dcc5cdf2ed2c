// Starts the app's wasm inside a worker, from the module that the page has already compiled, and passes requests to it.

interface Bindings {
  initSync(options: { module: WebAssembly.Module }): unknown;
  answer(request: Uint8Array): Promise<Uint8Array<ArrayBuffer>>;
}

export interface Boot {
  bindings: string;
  module: WebAssembly.Module;
}

async function load({ bindings, module }: Boot): Promise<Bindings> {
  const wasm = (await import(bindings)) as Bindings;
  wasm.initSync({ module });
  return wasm;
}

self.onmessage = (boot: MessageEvent<Boot>) => {
  let ready = load(boot.data);
  self.onmessage = ({ data }: MessageEvent<Uint8Array>) => {
    ready = ready.then(async (wasm) => {
      const answer = await wasm.answer(data);
      self.postMessage(answer, { transfer: [answer.buffer] });
      return wasm;
    });
  };
};

// Answers are bytes, so the page takes a posted string as the cause of a crash.
self.addEventListener("unhandledrejection", ({ reason }) => self.postMessage(String(reason)));
