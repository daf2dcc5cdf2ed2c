//! Compiles C++: passes each step that one worker plans to the compiler's own, through `compiler.ts`.

use super::worker::Line;
use super::{describe, now_ms, within};
use crate::cpp::{Compiled, DriverError, Program, Rejection, TIME_LIMIT};
use crate::worker::{Planned, Request, StepResult};
use js_sys::{Promise, Uint8Array};
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// A step that is no longer wanted gets this long to end, since a new worker would start cold.
const GRACE: Duration = Duration::from_secs(5);

thread_local! {
    static PLANNER: Line = Line::default();
}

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

    async fn exchange(&self, request: &[u8]) -> StepResult {
        let answer = JsFuture::from(self.call(request.into())).await;
        Ok(answer.map_err(|why| DriverError::Unavailable(describe(why)))?.unchecked_into::<Uint8Array>().to_vec())
    }

    /// One program at a time, for as long as someone wants the result.
    pub async fn compile(&self, program: Program, is_wanted: &dyn Fn() -> bool) -> Result<Compiled, Rejection> {
        let mut request = Request::Plan(program);
        loop {
            request = match PLANNER.with(|planner| planner.ask(&request)).await.map_err(Rejection::Unavailable)? {
                Planned::Step { request, is_kept } => Request::StepDone(self.run(&request, is_kept, is_wanted).await),
                Planned::Done(compiled) => return compiled,
            };
        }
    }

    async fn run(&self, request: &[u8], is_kept: bool, is_wanted: &dyn Fn() -> bool) -> StepResult {
        let unwanted = || DriverError::Unavailable("it was stopped".into());
        // The download is never cut short or timed: the next edit would need it too.
        self.exchange(&[]).await?;
        if !is_wanted() {
            return Err(unwanted());
        }
        let began = now_ms();
        let mut answer = std::pin::pin!(self.exchange(request));
        let error = loop {
            match within(GRACE, answer.as_mut()).await {
                Some(answer) => return answer,
                None if is_kept => {}
                None if !is_wanted() => break unwanted(),
                None if now_ms() - began > TIME_LIMIT.as_millis() as f64 => break DriverError::TimedOut(TIME_LIMIT),
                None => {}
            }
        };
        self.end("it was stopped");
        Err(error)
    }
}
