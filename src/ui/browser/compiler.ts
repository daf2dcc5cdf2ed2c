// The page's end of the line to the compiler's worker, which starts when it is first needed and then stays warm.

import type { Posted } from "../../cpp/driver/compiler";
import { type Progress, siteFile } from "../../cpp/driver/site";
import type { Bytes } from "../../cpp/driver/tools";

declare const COMPILER_WORKER_FILE: string;

/** It takes one request at a time. */
export class CompilerLine {
  private worker: Worker | undefined;
  private caller: { resolve(answer: Bytes): void; reject(reason: string): void } | undefined;

  constructor(private readonly progress: Progress) {}

  /** A program that ships compiled, unless it cannot be had. */
  bundled(key: string): Promise<Bytes | undefined> {
    return siteFile(key, () => undefined).catch(() => undefined);
  }

  call(request: Bytes): Promise<Bytes> {
    return new Promise((resolve, reject) => {
      this.caller = { resolve, reject };
      (this.worker ??= this.start()).postMessage(request, [request.buffer]);
    });
  }

  end(reason: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.progress(0, 0);
    this.caller?.reject(reason);
  }

  private start(): Worker {
    const worker = new Worker(new URL(COMPILER_WORKER_FILE, import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Posted>) => {
      if (worker !== this.worker) return;
      if (typeof data === "string") this.end(data);
      else if (Array.isArray(data)) this.progress(...data);
      else this.caller?.resolve(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      if (worker === this.worker) this.end(event.message || "its script could not be loaded");
    };
    return worker;
  }
}
