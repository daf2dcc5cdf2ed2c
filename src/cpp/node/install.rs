//! Installs the compiler with npm, and bundles the driver beside it.

use crate::cpp::COMPILER_VERSION;
use sha2::{Digest, Sha256};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

/// Beside the compiler: what the driver imports, and what turns its TypeScript into JavaScript.
const HELPERS: [(&str, &str); 3] =
    [("@bjorn3/browser_wasi_shim", "0.4.2"), ("nanotar", "0.3.0"), ("esbuild", "0.28.2")];

const DRIVER: [(&str, &str); 2] =
    [("node.ts", include_str!("../driver/node.ts")), ("tools.ts", include_str!("../driver/tools.ts"))];

const BUNDLE: &str = "require('esbuild').buildSync(\
    { entryPoints: ['node.ts'], outfile: 'driver.mjs', bundle: true, format: 'esm', platform: 'node' })";

fn folder() -> PathBuf {
    super::home().join(format!("clang-{COMPILER_VERSION}"))
}

pub(super) fn package() -> PathBuf {
    folder().join("node_modules/@yowasp/clang")
}

/// It is written last, so that an installation that was cut short does not count.
fn receipt() -> PathBuf {
    folder().join("installed")
}

fn packages() -> Vec<String> {
    let all = [("@yowasp/clang", COMPILER_VERSION)].into_iter().chain(HELPERS);
    all.map(|(name, version)| format!("{name}@{version}")).collect()
}

fn is_installed() -> bool {
    fs::read_to_string(receipt()).is_ok_and(|listed| listed.lines().eq(packages())) && package().is_dir()
}

/// Gives the folder that the compiler is in. It does nothing if that is complete already.
pub fn install() -> Result<PathBuf, String> {
    let unwritable = |error| format!("cannot write to {}: {error}", folder().display());
    if !is_installed() {
        fs::create_dir_all(folder())
            .and_then(|()| fs::write(folder().join("package.json"), "{}"))
            .map_err(unwritable)?;
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]).args(packages());
        succeed(npm.current_dir(folder()), "npm could not install the compiler")?;
        fs::write(receipt(), packages().join("\n")).map_err(unwritable)?;
    }
    driver().map(|_| folder())
}

/// The path of this version's driver, which is bundled at its first use.
pub(super) fn driver() -> Result<PathBuf, String> {
    if !is_installed() {
        return Err("the C++ compiler is not installed; run `dagscope install-compiler`, which needs Node.js 20 or \
            later and fetches about 30 MB"
            .into());
    }
    let hash = DRIVER.iter().fold(Sha256::new(), |hash, (_, text)| hash.chain_update(text)).finalize();
    let path = folder().join(format!("driver-{hash:.16x}.mjs"));
    if !path.exists() {
        let unwritable = |error| format!("cannot write to {}: {error}", folder().display());
        let scratch = tempfile::tempdir_in(folder()).map_err(unwritable)?;
        DRIVER.iter().try_for_each(|(name, text)| fs::write(scratch.path().join(name), text)).map_err(unwritable)?;
        succeed(
            Command::new("node").args(["-e", BUNDLE]).current_dir(&scratch),
            "the compiler's driver did not build",
        )?;
        fs::rename(scratch.path().join("driver.mjs"), &path).map_err(unwritable)?;
    }
    Ok(path)
}

fn succeed(command: &mut Command, otherwise: &str) -> Result<(), String> {
    let status = command.stdin(Stdio::null()).stdout(io::stderr()).status().map_err(|error| no_node(&error))?;
    status.success().then_some(()).ok_or_else(|| otherwise.into())
}

pub(super) fn no_node(error: &io::Error) -> String {
    format!(
        "C++ needs Node.js 20 or later and its npm, which could not be started ({error}); install them, and then run `dagscope install-compiler`"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_and_the_site_use_the_same_packages() {
        let site: serde_json::Value = serde_json::from_str(include_str!("../../../package-lock.json")).unwrap();
        for (name, version) in [("@yowasp/clang", COMPILER_VERSION)].into_iter().chain(HELPERS) {
            assert_eq!(site["packages"][format!("node_modules/{name}")]["version"], version, "{name}");
        }
    }
}
