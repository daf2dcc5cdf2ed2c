// Files in and out of the page.

/** A file with its path below whatever was dropped or picked. */
type Found = [path: string, file: File];

/** A drop of a home folder should be refused, not read to its end. */
const MOST_FILES = 200_000;

async function collect(entry: FileSystemEntry, found: Found[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  while (found.length < MOST_FILES) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => collect(child, found)));
  }
}

export function pickedFiles(files: FileList): Found[] {
  return Array.from(files, (file) => [file.webkitRelativePath || file.name, file]);
}

export async function droppedFiles({ items, files }: DataTransfer): Promise<Found[]> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return pickedFiles(files);
  const found: Found[] = [];
  await Promise.all(entries.map((entry) => collect(entry, found)));
  return found;
}

function save(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  save(name, new Blob([bytes], { type: "application/octet-stream" }));
}

/** Browsers refuse a canvas with a longer side, or with more pixels. */
const LONGEST_SIDE = 16_384;
const MOST_PIXELS = 1 << 26;

/** At twice the drawing's own size, for a slide, if a canvas can be that large. */
export async function downloadPng(name: string, svg: string): Promise<void> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(2, LONGEST_SIDE / Math.max(width, height), Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(name, await canvas.convertToBlob());
}
