//! wgpu asks a browser for every limit that it knows of, and a browser refuses a device over one that it has never
//! heard of. wgpu has no way to leave one out, so its request is trimmed on the way.

use js_sys::{Array, Function, Object, Proxy, Reflect};
use wasm_bindgen::prelude::*;

const METHOD: &str = "requestDevice";

/// While this lives, a request for a device names only the limits that its adapter has.
pub struct KnownLimitsOnly {
    prototype: JsValue,
    original: JsValue,
    _trap: Closure<dyn Fn(Function, JsValue, Array) -> Result<JsValue, JsValue>>,
}

fn property(object: &JsValue, name: &str) -> Result<JsValue, JsValue> {
    Reflect::get(object, &name.into())
}

fn request_trimmed(request: Function, adapter: JsValue, arguments: Array) -> Result<JsValue, JsValue> {
    let known = property(&adapter, "limits")?;
    let asked: Object = property(&arguments.get(0), "requiredLimits")?.unchecked_into();
    for name in Object::keys(&asked) {
        if Reflect::get(&known, &name)?.is_undefined() {
            Reflect::delete_property(&asked, &name)?;
        }
    }
    request.apply(&adapter, &arguments)
}

impl KnownLimitsOnly {
    pub fn begin() -> Result<KnownLimitsOnly, JsValue> {
        let prototype = property(&property(&js_sys::global(), "GPUAdapter")?, "prototype")?;
        let (original, handler, trap) = (property(&prototype, METHOD)?, Object::new(), Closure::new(request_trimmed));
        Reflect::set(&handler, &"apply".into(), trap.as_ref())?;
        Reflect::set(&prototype, &METHOD.into(), &Proxy::new(&original, &handler))?;
        Ok(KnownLimitsOnly { prototype, original, _trap: trap })
    }
}

impl Drop for KnownLimitsOnly {
    fn drop(&mut self) {
        Reflect::set(&self.prototype, &METHOD.into(), &self.original).ok();
    }
}
