//! Prepares and compiles each kernel when it is first launched, so that what no kernel calls costs nothing.

use super::prepare::sites::{Action, Service, Site};
use super::prepare::{Preparation, Prepared};
use super::symbols::{Symbol, demangle};
use super::{Entry, KernelInfo, Kernels, Launch, Parameter, parameters};
use crate::guest::engine::{Callback, Instance, Stop};
use crate::guest::rewrite::Parsed;
use crate::model::{Code, DeviceId, Dialect, Finding, Line, Name};
use crate::runtime::{Host, Result};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub struct Loaded {
    pub instance: Box<dyn Instance>,
    pub sites: Vec<Site>,
    pub can_wait: bool,
    pub uses_scratch: bool,
    pub allocates: bool,
    pub parameters: Vec<Parameter>,
    pub shared: Vec<(Name, Range<u32>)>,
    pub shared_bytes: u32,
    pub dynamic_shared: u32,
    pub uses_dynamic_shared: bool,
    pub dynamic_name: Name,
    /// The addresses of the `__constant__` variables that it uses.
    pub constants: Vec<u32>,
    /// The static data that it may read.
    pub read_only: Range<u32>,
    /// The word in which compiled code looks for an exception after a call.
    pub exception_flag: Range<u32>,
}

fn refuse(kernel: &str, cause: &str) -> Box<Finding> {
    Box::new(Finding::new(Code::Unsupported, Line::NONE, format!("kernel `{kernel}` cannot be run: {cause}")))
}

impl Kernels {
    /// None if the device module has no function of this mangled name.
    pub fn describe(&self, name: &str) -> Result<Option<Rc<KernelInfo>>> {
        if let Some(known) = self.described.borrow().get(name) {
            return Ok(Some(known.clone()));
        }
        let Some(&address) = self.symbols.functions.get(name) else { return Ok(None) };
        let label: Name = short_label(&demangle(name)).into();
        let parameters = parameters::of_function(self.wasm(), &self.symbols, address)
            .ok_or_else(|| refuse(&label, "the types of its parameters are not known"))?;
        let mut shared = BTreeMap::new();
        self.preparation(&Entry::Named(name.into()), &label)?.relocate(&self.symbols.in_code, |number| {
            let symbol = self.symbols.variables.get(&number).filter(|symbol| symbol.is_shared());
            shared.extend(symbol.map(|symbol| (number, symbol.linked.len() as u32)));
            Ok::<_, Box<Finding>>(None)
        })?;
        let argument_bytes = parameters.last().map_or(0, |last| last.offset + last.size);
        let shared_bytes = shared.into_values().fold(0, u32::saturating_add);
        let info = Rc::new(KernelInfo { label, parameters, argument_bytes, shared_bytes });
        self.described.borrow_mut().insert(name.into(), info.clone());
        Ok(Some(info))
    }

    fn preparation(&self, entry: &Entry, label: &str) -> Result<Preparation> {
        let parsed = Parsed::new(self.wasm(), &self.compiled);
        parsed.and_then(|parsed| Preparation::new(parsed, entry)).map_err(|cause| refuse(label, &cause))
    }

    pub(super) fn load(&self, host: &Host, device: DeviceId, launch: &Launch) -> Result<Rc<Loaded>> {
        let Launch { entry, label, .. } = launch;
        let known = |device| self.loaded.borrow().get(&(entry.clone(), device)).cloned();
        if let Some(loaded) = known(None).or_else(|| known(Some(device))) {
            return Ok(loaded);
        }
        let info = if let Entry::Named(name) = entry { self.describe(name)? } else { None };
        let (mut preparation, mut used) = (self.preparation(entry, label)?, BTreeMap::<u32, (&Symbol, u32)>::new());
        preparation.relocate(&self.symbols.in_code, |number| {
            let address = self.place(host, device, number)?;
            used.extend(address.map(|address| (number, (&self.symbols.variables[&number], address))));
            Ok::<_, Box<Finding>>(address)
        })?;
        let (dynamic_shared, exception_flag) = (self.dynamic_shared()?, preparation.exception_flag.clone());
        let Prepared { wasm, sites, can_wait, uses_scratch } = preparation
            .finish(info.as_ref().map(|info| &info.parameters[..]), dynamic_shared)
            .map_err(|cause| refuse(label, &cause))?;

        let (shared, others): (Vec<_>, Vec<_>) = used.into_values().partition(|(symbol, _)| symbol.is_shared());
        let (dynamic, fixed): (Vec<_>, Vec<_>) = shared.into_iter().partition(|(symbol, _)| symbol.linked.is_empty());
        let unnamed = if self.dialect == Dialect::Sycl { "local memory" } else { "dynamic shared memory" };
        let loaded = Rc::new(Loaded {
            instance: self.instantiate(&wasm).map_err(|cause| refuse(label, &cause))?,
            allocates: sites.iter().any(|site| site.action == Action::Service(Service::Malloc)),
            parameters: info.as_ref().map(|info| info.parameters.clone()).unwrap_or_default(),
            shared: fixed
                .iter()
                .map(|&(it, start)| (it.label().into(), start..start + it.linked.len() as u32))
                .collect(),
            shared_bytes: info.map_or(0, |info| info.shared_bytes),
            uses_dynamic_shared: !dynamic.is_empty() || self.dialect == Dialect::Sycl,
            dynamic_name: dynamic.first().map_or(unnamed.into(), |(symbol, _)| symbol.label().into()),
            constants: others.iter().filter(|(symbol, _)| symbol.is_read_only).map(|&(_, address)| address).collect(),
            read_only: self.readable_statics(),
            sites,
            can_wait,
            uses_scratch,
            dynamic_shared,
            exception_flag,
        });
        let has_variables = others.iter().any(|(symbol, _)| !symbol.linked.is_empty());
        self.loaded.borrow_mut().insert((entry.clone(), has_variables.then_some(device)), loaded.clone());
        Ok(loaded)
    }

    /// All of a device module's. Of the host's only the constants, which the linker puts first.
    fn readable_statics(&self) -> Range<u32> {
        let segments = &self.symbols.segments;
        let last = if self.compiled.device.is_some() { segments.last() } else { segments.first() };
        let (Some(first), Some(last)) = (segments.first(), last) else { return 0..0 };
        first.address..last.address.saturating_add(last.bytes.len() as u32)
    }

    fn instantiate(&self, wasm: &[u8]) -> std::result::Result<Box<dyn Instance>, String> {
        let checker = Rc::downgrade(&self.checker);
        let serve: Callback = Rc::new(move |arguments| {
            checker.upgrade().ok_or(Stop)?.borrow_mut().as_mut().ok_or(Stop)?.serve(arguments)
        });
        let guest = self.guest.upgrade().ok_or("its program has ended")?;
        guest.engine.instantiate(wasm, &mut |name| (name == "serve").then(|| serve.clone()))
    }
}

/// Template arguments are kept only while they are short enough to read.
fn short_label(name: &str) -> &str {
    const LONGEST: usize = 40;
    match name.split_once('<') {
        Some((plain, _)) if name.len() > LONGEST || name.contains("lambda") => plain,
        _ => name,
    }
}
