// The page's end of the line to a worker. The worker starts when it is first needed, and again after it has ended.

import type { Boot } from "../../worker/boot";

declare const WORKER_FILE: string;
declare const BINDINGS_FILE: string;
declare const FULL_WORKER: { bindings: string; wasm: string };

const address = (file: string): string => new URL(file, import.meta.url).href;

interface Caller {
  resolve(answer: Uint8Array): void;
  reject(reason: string): void;
}

export class WorkerLine {
  private worker: Worker | undefined;
  private isFull = false;
  private callers: Caller[] = [];

  constructor(private readonly module: WebAssembly.Module) {}

  isBusy(): boolean {
    return this.callers.length > 0;
  }

  call(request: Uint8Array<ArrayBuffer>, needsFullWorker: boolean): Promise<Uint8Array> {
    if (needsFullWorker && !this.isFull) this.end("it was stopped");
    return new Promise((resolve, reject) => {
      this.worker ??= this.start(needsFullWorker);
      this.worker.postMessage(request, [request.buffer]);
      this.callers.push({ resolve, reject });
    });
  }

  end(reason: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const caller of this.callers.splice(0)) caller.reject(reason);
  }

  private start(isFull: boolean): Worker {
    const worker = new Worker(address(WORKER_FILE), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Uint8Array | string>) => {
      if (worker !== this.worker) return;
      if (typeof data === "string") this.end(data);
      else this.callers.shift()?.resolve(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      if (worker === this.worker) this.end(event.message || "its script could not be loaded; reload the page");
    };
    const boot: Boot = isFull
      ? { bindings: address(FULL_WORKER.bindings), module: address(FULL_WORKER.wasm) }
      : { bindings: address(BINDINGS_FILE), module: this.module };
    this.isFull = isFull;
    worker.postMessage(boot);
    return worker;
  }
}
