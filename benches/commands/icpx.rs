//! Intel's DPC++, which is the peer of two benchmarks.

use std::path::PathBuf;
use std::process::{Command, Stdio};

pub fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.stderr(Stdio::inherit()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    output.stdout
}

/// Installs it from conda-forge, unless `DPCPP` names a prefix that has it.
pub fn prefix() -> PathBuf {
    let cached = || std::env::home_dir().expect("a home folder").join(".cache/dagscope/dpcpp");
    let prefix = std::env::var_os("DPCPP").map_or_else(cached, PathBuf::from);
    if !prefix.join("bin/icpx").exists() {
        let packages = ["dpcpp_linux-64", "intel-sycl-rt", "intel-opencl-rt"].map(|name| format!("{name}=2025.3.2"));
        succeed(
            Command::new("micromamba").args(["create", "-y", "-c", "conda-forge", "-p"]).arg(&prefix).args(packages),
        );
    }
    prefix
}

/// `icpx -fsycl`, with the system's C++ library.
pub fn compiler() -> Command {
    let prefix = prefix();
    let mut compile = Command::new("icpx");
    compile.env("PATH", format!("{}/bin:{}", prefix.display(), std::env::var("PATH").unwrap_or_default()));
    compile.args(["-fsycl", "--gcc-toolchain=/usr", "--sysroot=/"]).arg(format!("-Wl,-rpath,{}/lib", prefix.display()));
    compile
}
