//! The page's end of the line to a worker, through `worker.ts`.

use super::describe;
use crate::worker::Request;
use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    #[wasm_bindgen(js_name = WorkerLine)]
    type Line;
    #[wasm_bindgen(constructor, js_class = WorkerLine)]
    fn new(module: JsValue) -> Line;
    #[wasm_bindgen(method, js_name = isBusy)]
    fn is_busy(line: &Line) -> bool;
    #[wasm_bindgen(method)]
    fn call(line: &Line, request: Uint8Array, needs_full_worker: bool) -> Promise;
    #[wasm_bindgen(method)]
    fn end(line: &Line, reason: &str);
}

/// A worker that starts when it is first called, and again after it has ended.
#[derive(Clone, Copy)]
pub struct WorkerLine(StoredValue<Line, LocalStorage>);

impl Default for WorkerLine {
    fn default() -> Self {
        WorkerLine(StoredValue::new_local(Line::new(wasm_bindgen::module())))
    }
}

impl WorkerLine {
    /// Sends the request at once. `Answer` is the type that the request names; the error says why the worker ended.
    pub fn call<Answer: DeserializeOwned>(
        self,
        request: &Request,
    ) -> impl Future<Output = Result<Answer, String>> + use<Answer> {
        let bytes = postcard::to_stdvec(request).expect("every request can be encoded");
        let answer =
            JsFuture::from(self.0.read_value().call(Uint8Array::from(&bytes[..]), request.needs_full_worker()));
        async {
            let answer = answer.await.map_err(describe)?.unchecked_into::<Uint8Array>().to_vec();
            Ok(postcard::from_bytes(&answer).expect("the worker is of the same build"))
        }
    }

    pub fn is_busy(self) -> bool {
        self.0.read_value().is_busy()
    }

    /// Ends the worker, whatever it is doing. Every call that awaits an answer fails.
    pub fn end(self) {
        self.0.read_value().end("it was stopped");
    }
}
