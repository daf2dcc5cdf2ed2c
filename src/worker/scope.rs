//! The worker's end of the line, which `boot.ts` calls.

use super::Answers;
use js_sys::{Promise, Uint8Array};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

type Handler = Box<dyn Fn(Vec<u8>) -> Promise>;

thread_local! {
    static HANDLER: OnceCell<Handler> = const { OnceCell::new() };
}

/// The caller awaits each answer before it passes on the next request.
#[wasm_bindgen]
pub fn answer(request: Vec<u8>) -> Promise {
    HANDLER.with(|handler| handler.get().expect("`main` has called `serve`")(request))
}

/// Each of the site's wasm files names its own service here, so it holds only the code that that one needs.
pub fn serve<Service: Answers + 'static>(new_service: fn(fn() -> f64) -> Service) {
    report_panics();
    let idle = Rc::new(Cell::new(None));
    let handle = move |request: Vec<u8>| {
        let idle = idle.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            let mut service = idle.take().unwrap_or_else(|| Box::new(new_service(js_sys::Date::now)));
            let decoded = postcard::from_bytes(&request).expect("the page is of the same build");
            drop(request);
            let answer = service.answer(decoded).await;
            idle.set(Some(service));
            Ok(Uint8Array::from(&answer[..]).into())
        })
    };
    HANDLER.with(|handler| _ = handler.get_or_init(|| Box::new(handle)));
}

/// Answers are bytes, so the page takes a posted string as the cause of a crash.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>().post_message(&panic.to_string().into()).ok();
    }));
}
