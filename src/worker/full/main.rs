//! The site's second wasm file, which is fetched only once a worker is to run C++, import or export.

#[cfg(target_arch = "wasm32")]
mod bundled;

fn main() {
    #[cfg(target_arch = "wasm32")]
    dagscope::worker::serve(dagscope::worker::Service::new);
}
