//! Files in and out of the page, through `files.ts`.

use super::describe;
use crate::import::Candidate;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, File, FileList};

#[wasm_bindgen(js_namespace = dagscope)]
extern "C" {
    pub fn download(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = downloadPng)]
    fn render_png(name: &str, svg: &str) -> Promise;
    #[wasm_bindgen(js_name = pickedFiles)]
    fn list_picked(files: &FileList) -> Array;
    #[wasm_bindgen(js_name = droppedFiles)]
    fn list_dropped(transfer: &DataTransfer) -> Promise;
}

pub async fn download_png(name: &str, svg: &str) -> Result<(), String> {
    JsFuture::from(render_png(name, svg)).await.map(drop).map_err(describe)
}

pub fn picked_files(files: &FileList) -> Vec<Candidate<File>> {
    candidates(list_picked(files))
}

/// It must be called during the drop, as the browser empties `transfer` afterwards.
pub fn dropped_files(transfer: &DataTransfer) -> impl Future<Output = Result<Vec<Candidate<File>>, String>> + use<> {
    let listed = JsFuture::from(list_dropped(transfer));
    async { listed.await.map(|found| candidates(found.unchecked_into())).map_err(describe) }
}

fn candidates(found: Array) -> Vec<Candidate<File>> {
    let candidate = |pair: JsValue| {
        let pair: Array = pair.unchecked_into();
        let handle: File = pair.get(1).unchecked_into();
        Candidate { path: pair.get(0).as_string().unwrap_or_default(), bytes: handle.size() as u64, handle }
    };
    found.iter().map(candidate).collect()
}

pub async fn read(file: &File) -> Result<Vec<u8>, String> {
    read_part(file, 0..file.size() as u64).await
}

/// The range may reach past the file's end.
pub async fn read_part(file: &File, bytes: std::ops::Range<u64>) -> Result<Vec<u8>, String> {
    let part = file.slice_with_f64_and_f64(bytes.start as f64, bytes.end as f64).map_err(describe)?;
    let read = JsFuture::from(part.array_buffer()).await;
    let buffer = read.map_err(|error| format!("{} cannot be read: {}", file.name(), describe(error)))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
