// Runs Clang and LLD on files in memory, one step for each request. `step.rs` is the other end.
// The package's own runner copies a file whole for each 4 KiB written, which a precompiled header cannot afford.

import { ConsoleStdout, Directory, File, type Inode, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";
import { parseTar } from "nanotar";

export type Bytes = Uint8Array<ArrayBuffer>;

/** Keeps what is slow to make, by a hash of all that went into it. */
export interface Store {
  get(key: string): Promise<Bytes | undefined>;
  put(key: string, bytes: Bytes): Promise<void>;
}

interface Step {
  arguments: string[];
  /** The path and length of each file that follows in the request. */
  files: [string, number][];
  /** The keys of kept results that it reads. */
  needs: string[];
  /** With a key, the result is kept and not sent. */
  key: string | null;
}

type Ending = "done" | "failed" | "crashed";

const OUTPUT = "output";
const MOST_MESSAGE_LETTERS = 1 << 20;
/** Enough for both passes' precompiled headers and the libraries. */
const MOST_HELD_BYTES = 160 << 20;

export class Tools {
  private readonly system = new Directory(new Map());
  /** The least recently used comes first. */
  private readonly held = new Map<string, Bytes>();

  constructor(
    private readonly llvm: WebAssembly.Module,
    systemArchive: ArrayBuffer,
    private readonly store: Store,
  ) {
    for (const { name, type, data } of parseTar(systemArchive)) {
      if (type === "file") place(this.system, name, data ?? new Uint8Array());
    }
  }

  async answer(request: Bytes): Promise<Bytes> {
    let offset = 4 + new DataView(request.buffer, request.byteOffset).getUint32(0, true);
    const step = JSON.parse(new TextDecoder().decode(request.subarray(4, offset))) as Step;
    if (step.key !== null && (await this.kept(step.key))) return pack("done", "");

    const root = new Directory(new Map<string, Inode>().set("usr", this.system).set(OUTPUT, new GrowingFile([])));
    for (const [path, length] of step.files) place(root, path, request.subarray(offset, (offset += length)));
    for (const key of step.needs) place(root, `kept/${key}`, (await this.kept(key)) ?? new Uint8Array());
    const { ending, messages } = await this.run(step.arguments, root);

    const made = root.contents.get(OUTPUT);
    const output = ending === "done" && made instanceof File ? (made.data as Bytes) : undefined;
    if (step.key === null || !output) return pack(ending, messages, output);
    this.hold(step.key, output);
    await this.store.put(step.key, output);
    return pack(ending, messages);
  }

  private async run([tool = "", ...rest]: string[], root: Directory): Promise<{ ending: Ending; messages: string }> {
    // The shim miscounts arguments that are not ASCII, so they go in a file.
    const quoted = rest.map((argument) => `"${argument.replace(/["\\]/g, "\\$&")}"`);
    place(root, "arguments", new TextEncoder().encode(quoted.join("\n")));
    let messages = "";
    const log = ConsoleStdout.lineBuffered((line) => {
      if (messages.length < MOST_MESSAGE_LETTERS) messages += `${line}\n`;
    });
    const descriptors = [new OpenFile(new File([])), log, log, new PreopenDirectory("/", root.contents)];
    const wasi = new WASI(["llvm", tool, "@arguments"], [], descriptors, { debug: false });
    try {
      const instance = await WebAssembly.instantiate(this.llvm, { wasi_snapshot_preview1: wasi.wasiImport });
      const status = wasi.start(instance as unknown as Parameters<WASI["start"]>[0]);
      return { ending: status === 0 ? "done" : "failed", messages };
    } catch (error) {
      return { ending: "crashed", messages: `${messages}${String(error)}` };
    }
  }

  private async kept(key: string): Promise<Bytes | undefined> {
    const bytes = this.held.get(key) ?? (await this.store.get(key));
    if (bytes) this.hold(key, bytes);
    return bytes;
  }

  private hold(key: string, bytes: Bytes): void {
    this.held.delete(key);
    let total = [...this.held.values()].reduce((sum, { length }) => sum + length, bytes.length);
    for (const [oldest, { length }] of this.held) {
      if (total <= MOST_HELD_BYTES) break;
      this.held.delete(oldest);
      total -= length;
    }
    this.held.set(key, bytes);
  }
}

/** A file whose room doubles as it is written. The shim's own would be copied whole for each write. */
class GrowingFile extends File {
  override path_open(...request: Parameters<File["path_open"]>): ReturnType<File["path_open"]> {
    const opened = super.path_open(...request);
    return opened.fd_obj ? { ...opened, fd_obj: new OpenGrowingFile(this) } : opened;
  }
}

class OpenGrowingFile extends OpenFile {
  override fd_write(bytes: Uint8Array): ReturnType<OpenFile["fd_write"]> {
    const [{ data }, end] = [this.file, Number(this.file_pos) + bytes.length];
    if (end > data.buffer.byteLength) {
      this.file.data = new Uint8Array(new ArrayBuffer(2 * end), 0, end);
      this.file.data.set(data);
    } else if (end > data.length) {
      this.file.data = new Uint8Array(data.buffer, 0, end);
    }
    return super.fd_write(bytes);
  }
}

function place(root: Directory, path: string, data: Uint8Array): void {
  const parts = path.split("/");
  const name = parts.pop() ?? path;
  let folder = root;
  for (const part of parts) {
    const existing: Inode | undefined = folder.contents.get(part);
    const next = existing instanceof Directory ? existing : new Directory(new Map());
    folder.contents.set(part, next);
    folder = next;
  }
  // The constructor would copy the data.
  folder.contents.set(name, Object.assign(new File([], { readonly: true }), { data }));
}

function pack(ending: Ending, messages: string, output = new Uint8Array()): Bytes {
  const head = new TextEncoder().encode(JSON.stringify({ ending, messages }));
  const answer = new Uint8Array(4 + head.length + output.length);
  new DataView(answer.buffer).setUint32(0, head.length, true);
  answer.set(head, 4);
  answer.set(output, 4 + head.length);
  return answer;
}
