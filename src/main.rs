//! The `dagscope` command, or the app when built for the browser.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    dagscope::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    dagscope::ui::start();
}
