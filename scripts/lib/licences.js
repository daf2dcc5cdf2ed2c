// Gathers the licence notices of everything that the site carries into one text.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

/** The compiler's package has no notices of its own, so the project keeps them. */
const COMPILER = [
  ["Clang, LLD, libc++, libc++abi and compiler-rt, as built by YoWASP", "assets/licences/llvm.txt"],
  ["wasi-libc, under the same licence as LLVM, with parts of musl and others as Debian lists them", "assets/licences/wasi-libc.txt"],
];

function packages() {
  const entries = Object.entries(JSON.parse(readFileSync("package-lock.json", "utf8")).packages);
  const shipped = entries.filter(([folder, { dev }]) => folder && !dev && !/esbuild|@yowasp/.test(folder));
  return shipped.map(([folder, { version, license }]) => [`${folder.replace(/.*node_modules\//, "")} ${version}`, license, folder]);
}

function crates() {
  const command = ["metadata", "--format-version=1", "--locked", "--filter-platform=wasm32-unknown-unknown"];
  const { packages } = JSON.parse(execFileSync("cargo", command, { maxBuffer: 1 << 28 }));
  const others = packages.filter(({ source }) => source);
  return others.map(({ name, version, license, manifest_path }) => [`${name} ${version}`, license, dirname(manifest_path)]);
}

export function licences() {
  const owners = new Map();
  const add = (name, text) => owners.set(text, [...(owners.get(text) ?? []), name]);
  for (const [name, path] of [["Dagscope", "LICENSE"], ...COMPILER]) add(name, readFileSync(path, "utf8").trim());
  for (const [name, license, folder] of [...packages(), ...crates()]) {
    const paths = readdirSync(folder).filter((file) => /^(licen[sc]e|copying|notice)/i.test(file)).map((file) => join(folder, file));
    const texts = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "utf8").trim());
    for (const text of texts.length > 0 ? texts : [`Licensed under ${license}.`]) add(name, text);
  }
  const rule = "=".repeat(80);
  // The mark tells a browser the encoding, which few hosts give for plain text.
  return `\ufeff${[...owners].map(([text, names]) => `${rule}\n${names.join("\n")}\n${rule}\n\n${text}\n`).join("\n")}`;
}
