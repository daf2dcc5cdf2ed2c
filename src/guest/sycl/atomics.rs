//! `atomic_ref` in host code. Host threads take turns only at calls, so a plain load and store are atomic enough.

use crate::guest::{Guest, Import};
use crate::runtime::Result;

/// The primitives of `dagscope/device/core.h`, which a kernel gets in another way.
pub fn imports() -> [Import; 4] {
    [
        Import::immediate("dagscope_atomic_begin", load),
        Import::immediate("dagscope_atomic_commit", store),
        Import::immediate("dagscope_atomic_commit_sum", store),
        Import::immediate("dagscope_fence", |_: &Guest, _scope: u32| Ok(())),
    ]
}

fn load(guest: &Guest, address: u32, bytes: u32) -> Result<u64> {
    if bytes == 8 { guest.read(address) } else { guest.read::<u32>(address).map(u64::from) }
}

fn store(guest: &Guest, address: u32, bytes: u32, value: u64) -> Result<()> {
    if bytes == 8 { guest.write(address, value) } else { guest.write(address, value as u32) }
}
