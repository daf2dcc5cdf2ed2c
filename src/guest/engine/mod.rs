//! What runs wasm: Wasmtime natively, and the browser's own engine in the app.

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod native;

#[cfg(target_arch = "wasm32")]
pub use browser::open;
#[cfg(not(target_arch = "wasm32"))]
pub use native::open;

use bytemuck::Pod;
use std::rc::Rc;

/// One memory, and the modules that import it.
pub trait Engine {
    fn memory(&self) -> &Rc<dyn LinearMemory>;

    /// `resolve` supplies each imported function by its name. The memory must be as large as the module asks.
    fn instantiate(
        &self,
        wasm: &[u8],
        resolve: &mut dyn FnMut(&str) -> Option<Callback>,
    ) -> Result<Box<dyn Instance>, String>;
}

pub trait Instance {
    /// Calls an export that takes `i32`s. One that has no result gives 0.
    fn call(&self, export: &str, arguments: &[u32]) -> Result<u32, Trap>;
}

/// An import that takes up to six `i32`s, and gives one or none. It may use the memory, but no instance.
pub type Callback = Rc<dyn Fn(&[u32; 6]) -> Result<u32, Stop>>;

/// Abandons the running code, whose caller gets [`Trap::Stopped`].
#[derive(Clone, Copy, Debug)]
pub struct Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    Stopped,
    /// The engine's own stack is full.
    StackOverflow,
    Unreachable,
    DivisionByZero,
    DivisionOverflow,
    /// A function pointer is null, wild or of another type.
    BadCall,
    /// An access past the end of the memory, or anything else.
    Other,
}

/// Unchecked bytes. An access that does not lie inside the memory does nothing.
pub trait LinearMemory {
    /// Makes the memory at least this large. False if the machine refuses.
    fn grow_to(&self, bytes: u32) -> bool;
    fn read(&self, address: u32, into: &mut [u8]);
    fn write(&self, address: u32, bytes: &[u8]);
    fn fill(&self, address: u32, bytes: u32, value: u8);
    /// The two may overlap.
    fn copy(&self, to: u32, from: u32, bytes: u32);
}

impl dyn LinearMemory {
    pub fn load<T: Pod>(&self, address: u32) -> T {
        let mut value = T::zeroed();
        self.read(address, bytemuck::bytes_of_mut(&mut value));
        value
    }

    pub fn store<T: Pod>(&self, address: u32, value: T) {
        self.write(address, bytemuck::bytes_of(&value));
    }

    pub fn load_all<T: Pod>(&self, address: u32, count: usize) -> Vec<T> {
        let mut values = bytemuck::zeroed_vec(count);
        self.read(address, bytemuck::cast_slice_mut(&mut values));
        values
    }
}
