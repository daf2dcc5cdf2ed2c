//! The browser's services, in the form that the app needs them.

mod compiler;
mod files;
mod storage;
mod worker;

pub use compiler::CompilerLine;
pub use files::{download, download_png, dropped_files, picked_files, read, read_part};
pub use storage::{LocalStore, Preference};
pub use worker::WorkerLine;

use leptos::prelude::*;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use web_sys::Url;

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(js_name = askToKeepStorage)]
    pub fn ask_to_keep_storage();
    #[wasm_bindgen(js_name = courseFile, catch)]
    pub async fn course_file(folder: &str, name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = adapterName)]
    pub async fn adapter_name() -> JsValue;
}

pub fn now_ms() -> f64 {
    js_sys::Date::now()
}

pub async fn sleep(duration: Duration) {
    let (wake, woken) = futures_channel::oneshot::channel();
    set_timeout(move || wake.send(()).unwrap_or_default(), duration);
    woken.await.ok();
}

/// The future's output, unless it takes longer than `patience`. It can be awaited again.
pub async fn within<T>(patience: Duration, mut future: Pin<&mut impl Future<Output = T>>) -> Option<T> {
    let mut timeout = pin!(sleep(patience));
    poll_fn(|context| match future.as_mut().poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => timeout.as_mut().poll(context).map(|()| None),
    })
    .await
}

/// A parameter in the page's address.
pub fn query(name: &str) -> Option<String> {
    web_sys::UrlSearchParams::new_with_str(&location().search().ok()?).ok()?.get(name)
}

/// The page's address, without query or fragment.
pub fn home() -> String {
    let address = location().href().unwrap_or_default();
    address.split(['?', '#']).next().unwrap_or_default().into()
}

/// The parameters that stay in the address whatever is opened.
const LASTING: [&str; 3] = ["present", "theme", "course"];

/// Changes the query and fragment, without adding to the history.
pub fn set_address(ending: &str) {
    let Ok(address) = Url::new(&(home() + ending)) else { return };
    for name in LASTING {
        query(name).inspect(|value| address.search_params().set(name, value));
    }
    replace_address(&address);
}

/// Sets one parameter of the address, or takes it away.
pub fn set_query(name: &str, value: Option<&str>) {
    let Ok(address) = location().href().and_then(|address| Url::new(&address)) else { return };
    match value {
        Some(value) => address.search_params().set(name, value),
        None => address.search_params().delete(name),
    }
    replace_address(&address);
}

fn replace_address(address: &Url) {
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&address.href())).ok();
    }
}

pub fn describe(error: JsValue) -> String {
    error.as_string().unwrap_or_else(|| js_sys::Error::from(error).message().as_string().unwrap_or_default())
}
