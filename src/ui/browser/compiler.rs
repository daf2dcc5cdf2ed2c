//! Runs the compiler's steps in its worker, through `compiler.ts`.

use super::{describe, now_ms, within};
use crate::cpp::{Answer, Compiled, Driver, DriverError, Program, Step, TIME_LIMIT};
use js_sys::{Promise, Uint8Array};
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// A step that is no longer wanted gets this long to end, since a new worker would start cold.
const GRACE: Duration = Duration::from_secs(5);

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    #[derive(Clone)]
    pub type CompilerLine;
    #[wasm_bindgen(constructor)]
    fn new(progress: JsValue) -> CompilerLine;
    #[wasm_bindgen(method, js_name = bundled)]
    fn fetch_bundled(line: &CompilerLine, key: &str) -> Promise;
    #[wasm_bindgen(method)]
    fn call(line: &CompilerLine, request: Uint8Array) -> Promise;
    #[wasm_bindgen(method)]
    fn end(line: &CompilerLine, reason: &str);
}

impl CompilerLine {
    /// `progress` gets the bytes that have come and that are due, and two zeros when nothing is on its way.
    pub fn reporting(progress: impl Fn(u32, u32) + 'static) -> CompilerLine {
        CompilerLine::new(Closure::<dyn Fn(u32, u32)>::new(progress).into_js_value())
    }

    /// The program as the site ships it, if it does.
    pub async fn bundled(&self, program: &Program) -> Option<Compiled> {
        let bytes = JsFuture::from(self.fetch_bundled(&program.key())).await.ok()?.dyn_into::<Uint8Array>().ok()?;
        postcard::from_bytes(&bytes.to_vec()).ok()
    }

    async fn exchange(&self, request: &[u8]) -> Result<Vec<u8>, DriverError> {
        let answer = JsFuture::from(self.call(request.into())).await;
        Ok(answer.map_err(|why| DriverError::Unavailable(describe(why)))?.unchecked_into::<Uint8Array>().to_vec())
    }
}

/// Drives one program's steps, for as long as someone wants the result.
pub struct WorkerDriver<'a> {
    pub line: &'a CompilerLine,
    pub is_wanted: &'a dyn Fn() -> bool,
}

impl Driver for WorkerDriver<'_> {
    async fn run(&mut self, step: &Step<'_>) -> Result<Answer, DriverError> {
        let unwanted = || DriverError::Unavailable("it was stopped".into());
        // The download is never cut short or timed: the next edit would need it too.
        self.line.exchange(&[]).await?;
        if !(self.is_wanted)() {
            return Err(unwanted());
        }
        let (request, began) = (step.encode(), now_ms());
        let mut answer = std::pin::pin!(self.line.exchange(&request));
        let error = loop {
            match within(GRACE, answer.as_mut()).await {
                Some(answer) => return Answer::decode(&answer?),
                None if step.is_kept => {}
                None if !(self.is_wanted)() => break unwanted(),
                None if now_ms() - began > TIME_LIMIT.as_millis() as f64 => break DriverError::TimedOut(TIME_LIMIT),
                None => {}
            }
        };
        self.line.end("it was stopped");
        Err(error)
    }
}
