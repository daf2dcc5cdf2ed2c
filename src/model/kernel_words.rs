//! How each API speaks of the parts of a launch.

use super::Dialect;

/// Each field is named by CUDA's word for it.
#[derive(Clone, Copy, Debug)]
pub struct KernelWords {
    pub thread: &'static str,
    pub block: &'static str,
    pub warp: &'static str,
    pub shared: &'static str,
}

impl Dialect {
    pub fn kernel_words(self) -> KernelWords {
        match self {
            Dialect::Sycl => {
                KernelWords { thread: "work-item", block: "work-group", warp: "sub-group", shared: "local memory" }
            }
            _ => KernelWords { thread: "thread", block: "block", warp: "warp", shared: "shared memory" },
        }
    }

    /// Those of x, y and z that a range of `extents` uses, in the program's order: SYCL writes the fastest axis last.
    pub fn along_axes(self, values: [u32; 3], extents: [u32; 3]) -> Vec<u32> {
        let mut used = values[..=extents.iter().rposition(|&extent| extent > 1).unwrap_or(0)].to_vec();
        if self == Dialect::Sycl {
            used.reverse();
        }
        used
    }

    /// Such as `3`, or `(3, 0)` where there are two axes.
    pub fn position(self, at: [u32; 3], extents: [u32; 3]) -> String {
        let numbers: Vec<_> = self.along_axes(at, extents).iter().map(u32::to_string).collect();
        if numbers.len() == 1 { numbers.concat() } else { format!("({})", numbers.join(", ")) }
    }
}
