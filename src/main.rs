//! The `dagscope` command.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    dagscope::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {}
