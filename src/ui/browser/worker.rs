//! The page's end of the line to a worker, through `worker.ts`.

use super::{describe, read_part};
use crate::log::History;
use crate::worker::{Chunk, Request};
use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

const PART_BYTES: u64 = 1 << 20;

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    #[wasm_bindgen(js_name = WorkerLine)]
    pub(super) type Line;
    #[wasm_bindgen(constructor, js_class = WorkerLine)]
    fn new(module: JsValue) -> Line;
    #[wasm_bindgen(method, js_name = isBusy)]
    fn is_busy(line: &Line) -> bool;
    #[wasm_bindgen(method)]
    fn call(line: &Line, request: Uint8Array, needs_full_worker: bool) -> Promise;
    #[wasm_bindgen(method)]
    fn end(line: &Line, reason: &str);
}

impl Default for Line {
    fn default() -> Line {
        Line::new(wasm_bindgen::module())
    }
}

impl Line {
    pub(super) fn ask<Answer: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> impl Future<Output = Result<Answer, String>> + use<Answer> {
        let bytes = postcard::to_stdvec(request).expect("every request can be encoded");
        let answer = JsFuture::from(self.call(Uint8Array::from(&bytes[..]), request.needs_full_worker()));
        async {
            let answer = answer.await.map_err(describe)?.unchecked_into::<Uint8Array>().to_vec();
            Ok(postcard::from_bytes(&answer).expect("the worker is of the same build"))
        }
    }
}

/// A worker that starts when it is first called, and again after it has ended.
#[derive(Clone, Copy)]
pub struct WorkerLine(StoredValue<Line, LocalStorage>);

impl Default for WorkerLine {
    fn default() -> Self {
        WorkerLine(StoredValue::new_local(Line::default()))
    }
}

impl WorkerLine {
    /// Sends the request at once. `Answer` is the type that the request names; the error says why the worker ended.
    pub fn call<Answer: DeserializeOwned>(
        self,
        request: &Request,
    ) -> impl Future<Output = Result<Answer, String>> + use<Answer> {
        self.0.read_value().ask(request)
    }

    /// Sends a file in parts, as the page stands still while it copies one.
    pub async fn send_file(self, file: &File) -> Result<(), String> {
        for start in (0..file.size() as u64).step_by(PART_BYTES as usize) {
            let bytes = read_part(file, start..start + PART_BYTES).await?;
            self.call::<()>(&Request::TakePart { bytes, is_first: start == 0 }).await?;
        }
        Ok(())
    }

    /// Fetches the log that the worker has made of a file.
    pub async fn history(self) -> Result<History, String> {
        let mut history = History::default();
        loop {
            let Chunk { events, is_last } = self.call(&Request::Advance).await?;
            history.push_chunk(&events).expect("the worker is of the same build");
            if is_last {
                return Ok(history);
            }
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
