//! The browser's `WebAssembly`. It compiles synchronously, which only a worker may do.

use super::{Callback, Engine, Instance, LinearMemory, Stop, Trap};
use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

const WASM_PAGE: u32 = 1 << 16;
/// Growing is slow, so it takes this many pages at once where it can.
const SPARE_PAGES: u32 = 256;

type Import = Closure<dyn Fn(u32, u32, u32, u32, u32, u32) -> Result<u32, JsValue>>;

#[wasm_bindgen]
extern "C" {
    /// A `WebAssembly.Memory` whose refusal to grow can be caught.
    type Growable;

    #[wasm_bindgen(method, catch)]
    fn grow(this: &Growable, pages: u32) -> Result<u32, JsValue>;
}

fn describe(error: JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.to_string().into())
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn open() -> Result<Box<dyn Engine>, String> {
    let descriptor = Object::new();
    Reflect::set(&descriptor, &"initial".into(), &0.into()).map_err(describe)?;
    let memory = WebAssembly::Memory::new(&descriptor).map_err(describe)?;
    let view = RefCell::new(Uint8Array::new(&memory.buffer()));
    Ok(Box::new(Browser { bytes: Rc::new(View { memory: memory.clone(), view, size: Cell::new(0) }), memory }))
}

struct Browser {
    memory: WebAssembly::Memory,
    bytes: Rc<dyn LinearMemory>,
}

impl Engine for Browser {
    fn memory(&self) -> &Rc<dyn LinearMemory> {
        &self.bytes
    }

    fn instantiate(
        &self,
        wasm: &[u8],
        resolve: &mut dyn FnMut(&str) -> Option<Callback>,
    ) -> Result<Box<dyn Instance>, String> {
        let module = WebAssembly::Module::new(&Uint8Array::from(wasm)).map_err(describe)?;
        let (modules, supplied, mut imports) = (Object::new(), Object::new(), Vec::new());
        for import in WebAssembly::Module::imports(&module) {
            let name = field(&import, "name").as_string().unwrap_or_default();
            let mut value = JsValue::from(self.memory.clone());
            if field(&import, "kind") == "function" {
                let callback = resolve(&name).ok_or_else(|| format!("nothing supplies `{name}`"))?;
                let import =
                    Import::new(move |a, b, c, d, e, f| callback(&[a, b, c, d, e, f]).map_err(|Stop| JsValue::NULL));
                value = import.as_ref().clone();
                imports.push(import);
            }
            Reflect::set(&supplied, &name.into(), &value).map_err(describe)?;
            Reflect::set(&modules, &field(&import, "module"), &supplied).map_err(describe)?;
        }
        let exports = WebAssembly::Instance::new(&module, &modules).map_err(describe)?.exports();
        Ok(Box::new(Running { exports, _imports: imports }))
    }
}

struct Running {
    exports: Object,
    _imports: Vec<Import>,
}

impl Instance for Running {
    fn call(&self, export: &str, arguments: &[u32]) -> Result<u32, Trap> {
        let function: Function = field(&self.exports, export).dyn_into().map_err(|_| Trap::BadCall)?;
        let arguments: Array = arguments.iter().map(|&argument| JsValue::from(argument)).collect();
        let result = function.apply(&JsValue::NULL, &arguments).map_err(classify)?;
        Ok(result.as_f64().unwrap_or(0.0) as i32 as u32)
    }
}

/// Engines tell traps apart only by their messages. These words cover V8, SpiderMonkey and JavaScriptCore.
fn classify(error: JsValue) -> Trap {
    const WORDS: [(&[&str], Trap); 5] = [
        (&["call stack", "recursion"], Trap::StackOverflow),
        (&["unreachable"], Trap::Unreachable),
        (&["by zero"], Trap::DivisionByZero),
        (&["unrepresentable", "integer overflow"], Trap::DivisionOverflow),
        (&["signature", "null", "table", "indirect"], Trap::BadCall),
    ];
    if error.is_null() {
        return Trap::Stopped;
    }
    let message = describe(error).to_lowercase();
    let found = WORDS.iter().find(|(words, _)| words.iter().any(|word| message.contains(word)));
    found.map_or(Trap::Other, |&(_, trap)| trap)
}

struct View {
    memory: WebAssembly::Memory,
    /// Made anew whenever the memory grows.
    view: RefCell<Uint8Array>,
    size: Cell<u32>,
}

impl View {
    fn part(&self, address: u32, bytes: u32) -> Option<Uint8Array> {
        let end = address.checked_add(bytes).filter(|&end| end <= self.size.get())?;
        Some(self.view.borrow().subarray(address, end))
    }
}

impl LinearMemory for View {
    fn grow_to(&self, bytes: u32) -> bool {
        if bytes <= self.size.get() {
            return true;
        }
        let (pages, needed) = (self.size.get() / WASM_PAGE, bytes.div_ceil(WASM_PAGE));
        let grows_to = |&wanted: &u32| {
            wanted <= u32::MAX / WASM_PAGE && self.memory.unchecked_ref::<Growable>().grow(wanted - pages).is_ok()
        };
        let Some(pages) = [needed + SPARE_PAGES, needed].into_iter().find(grows_to) else { return false };
        self.size.set(pages * WASM_PAGE);
        self.view.replace(Uint8Array::new(&self.memory.buffer()));
        true
    }

    fn read(&self, address: u32, into: &mut [u8]) {
        if let Some(part) = self.part(address, into.len() as u32) {
            part.copy_to(into);
        }
    }

    fn write(&self, address: u32, bytes: &[u8]) {
        if let Some(part) = self.part(address, bytes.len() as u32) {
            part.copy_from(bytes);
        }
    }

    fn fill(&self, address: u32, bytes: u32, value: u8) {
        if let Some(part) = self.part(address, bytes) {
            part.fill(value, 0, bytes);
        }
    }

    fn copy(&self, to: u32, from: u32, bytes: u32) {
        if let (Some(to), Some(from)) = (self.part(to, bytes), self.part(from, bytes)) {
            to.set(&from, 0);
        }
    }
}
