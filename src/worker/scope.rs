//! The worker's end of the line, which `boot.ts` calls.

use super::Service;
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

thread_local! {
    static IDLE: Cell<Option<Box<Service>>> = const { Cell::new(None) };
}

/// The caller awaits each answer before it passes on the next request.
#[wasm_bindgen]
pub async fn answer(request: Vec<u8>) -> Vec<u8> {
    let mut service = IDLE.take().unwrap_or_else(|| Box::new(Service::new(js_sys::Date::now)));
    let answer = service.answer(postcard::from_bytes(&request).expect("the page is this same binary")).await;
    IDLE.set(Some(service));
    answer
}

/// Answers are bytes, so the page takes a posted string as the cause of a crash.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().post_message(&panic.to_string().into()).ok();
    }));
}
