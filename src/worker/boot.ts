// Starts one of the site's wasm files inside a worker, and passes requests to it.

interface Bindings {
  default(options: { module_or_path: Boot["module"] }): Promise<unknown>;
  answer(request: Uint8Array): Promise<Uint8Array<ArrayBuffer>>;
}

export interface Boot {
  bindings: string;
  /** The page's own, which it has compiled already, or the address of another. */
  module: WebAssembly.Module | string;
}

async function load({ bindings, module }: Boot): Promise<Bindings> {
  try {
    const wasm = (await import(bindings)) as Bindings;
    await wasm.default({ module_or_path: module });
    return wasm;
  } catch (cause) {
    throw new Error("its code could not be loaded; check the connection, and reload the page", { cause });
  }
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
self.addEventListener("unhandledrejection", ({ reason }) => self.postMessage(reason instanceof Error ? reason.message : String(reason)));
