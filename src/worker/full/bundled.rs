//! Compiles the C++ that ships with the site. `scripts/lib/compiler.js` calls this as the site is built, so that the
//! app and its build have the one plan.

use dagscope::cpp::{self, Answer, Driver, DriverError, Language, Program, Rejection, Step};
use dagscope::lesson::{lessons, new_program};
use js_sys::{Map, Promise, Uint8Array};
use strum::IntoEnumIterator;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type BuildDriver;
    #[wasm_bindgen(method)]
    fn answer(this: &BuildDriver, key: &str, is_kept: bool, request: Vec<u8>) -> Promise;
}

impl Driver for BuildDriver {
    async fn run(&mut self, step: &Step<'_>) -> Result<Answer, DriverError> {
        let answer = wasm_bindgen_futures::JsFuture::from(self.answer(&step.key(), step.is_kept, step.encode())).await;
        let answer = answer.map_err(|error| DriverError::Unavailable(format!("{error:?}")))?;
        Answer::decode(&answer.unchecked_into::<Uint8Array>().to_vec())
    }
}

/// Gives each compiled program by its key: those in SYCL, or the rest. The two share no precompiled header.
#[wasm_bindgen(js_name = compileBundled)]
pub async fn compile_bundled(mut driver: BuildDriver, in_sycl: bool) -> Result<Map, String> {
    let versions = lessons().iter().flat_map(|lesson| &lesson.versions).map(|version| version.text.clone());
    let starts = || Language::iter().map(|language| new_program(Some(language)));
    // These make the precompiled headers that a program needs once it uses the standard library.
    let heavier = starts().map(|text| text + "#include <vector>\n");
    let compiled = Map::new();
    for text in versions.chain(starts()).chain(heavier) {
        let Some(program) = Program::in_editor(None, &text, &[]) else { continue };
        if (program.language() == Language::Sycl) != in_sycl {
            continue;
        }
        let bytes = match cpp::compile(&program, &mut driver).await {
            Ok(modules) => postcard::to_stdvec(&modules).expect("a compiled program is plain data"),
            Err(Rejection::Unavailable(why)) => return Err(why),
            Err(Rejection::Faulty(findings)) => return Err(format!("{findings:#?}\nin\n{text}")),
        };
        compiled.set(&program.key().into(), &Uint8Array::from(&bytes[..]));
    }
    Ok(compiled)
}
