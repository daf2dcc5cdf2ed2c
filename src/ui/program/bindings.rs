//! The classes of `editor.ts`, and the values that they take.

use crate::model::Severity;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    #[derive(Clone)]
    pub type Listing;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &HtmlElement, label: &str, dialect: &str) -> Listing;
    #[wasm_bindgen(method)]
    pub fn load(this: &Listing, text: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &Listing, marks: JsValue);
    #[wasm_bindgen(method)]
    pub fn colour(this: &Listing, buffers: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Listing, line: u32);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Listing);

    #[derive(Clone)]
    #[wasm_bindgen(extends = Listing)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &HtmlElement,
        label: &str,
        help: JsValue,
        edited: JsValue,
        selected: JsValue,
        breakpoints: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    pub fn speak(this: &Editor, dialect: &str);
    #[wasm_bindgen(method)]
    pub fn change(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = foldKernels)]
    pub fn fold_kernels(this: &Editor);
    #[wasm_bindgen(method, js_name = setStops)]
    pub fn set_stops(this: &Editor, lines: Vec<u32>);
    #[wasm_bindgen(method, js_name = hideNotes)]
    pub fn hide_notes(this: &Editor, hidden: bool);
    #[wasm_bindgen(method, js_name = showProblems)]
    pub fn show_problems(this: &Editor, problems: JsValue);
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("the editor's values are plain data")
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Marks {
    pub current: Vec<CurrentLine>,
    pub selected: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct CurrentLine {
    pub line: u32,
    pub thread: Option<u32>,
    pub active: bool,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Underline {
    pub line: u32,
    pub columns: Option<(u32, u32)>,
    pub severity: Severity,
    pub message: String,
}

#[derive(Serialize)]
pub struct HelpEntry {
    pub name: &'static str,
    pub signature: &'static str,
    pub help: &'static str,
    pub member: bool,
}
