//! The `dagscope` command, or the app when built for the browser.

/// Each command makes a few small allocations, which this serves faster than the system's allocator does.
#[cfg(not(target_arch = "wasm32"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    dagscope::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    dagscope::ui::start();
}
