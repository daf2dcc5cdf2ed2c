// Finds Rust items that nothing uses. The layers are public, for the tests' sake, which switches off the compiler's own
// warning. So this checks a copy in which they are private, for the command and for the site, and lists what neither
// uses. An item that only tests need says so, with `#[allow(dead_code)]`.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const ENTRY_POINTS = `
#[cfg(not(target_arch = "wasm32"))]
pub fn command() { cli::main(); }
#[cfg(target_arch = "wasm32")]
pub fn site() { ui::start(); worker::serve(worker::Service::new); }
`;

/** Each unused item's name, by its place. */
function unusedIn(copy, flags) {
  const command = ["check", "--lib", "--locked", "--quiet", "--message-format=json", ...flags];
  const output = String(execFileSync("cargo", command, { cwd: copy, maxBuffer: 1 << 28 }));
  const messages = output.trim().split("\n").map((line) => JSON.parse(line).message);
  const spans = messages.filter((message) => message?.code?.code === "dead_code").flatMap(({ spans }) => spans);
  const name = ({ text: [line] }) => line.text.slice(line.highlight_start - 1, line.highlight_end - 1);
  return new Map(spans.filter((span) => span.is_primary).map((span) => [`${span.file_name}:${span.line_start}`, name(span)]));
}

const copy = mkdtempSync(join(tmpdir(), "dagscope-"));
try {
  for (const path of ["src", "Cargo.toml", "Cargo.lock"]) cpSync(path, join(copy, path), { recursive: true });
  for (const path of ["assets", "benches", "examples", ".cargo"]) symlinkSync(resolve(path), join(copy, path));
  const root = readFileSync("src/lib.rs", "utf8").replaceAll("pub mod ", "mod ");
  writeFileSync(join(copy, "src/lib.rs"), root + ENTRY_POINTS);
  const inCommand = unusedIn(copy, []);
  const inSite = unusedIn(copy, ["--profile", "web", "--target", "wasm32-unknown-unknown"]);
  const isOnlyIn = (place, folders) => folders.some((folder) => place.startsWith(`src/${folder}/`));
  const unused = [
    ...[...inCommand].filter(([place]) => inSite.has(place) || isOnlyIn(place, ["cli"])),
    ...[...inSite].filter(([place]) => isOnlyIn(place, ["ui"])),
  ];
  for (const [place, name] of unused) console.error(`${place}: nothing uses \`${name}\``);
  process.exitCode = unused.length > 0 ? 1 : 0;
} finally {
  rmSync(copy, { recursive: true });
}
