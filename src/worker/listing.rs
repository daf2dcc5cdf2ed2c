//! What the editor shows of a `.dag` program beside its text.

use crate::lang::{Lines, Program};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listings {
    pub wgsl: Listing,
    /// The lines on which a breakpoint can stop, in order.
    pub stops: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub text: String,
    /// For each of its lines, the program's line that it stands for, or 0.
    origins: Vec<u32>,
}

impl Listings {
    pub fn of(program: &Program) -> Self {
        Listings { wgsl: Listing::wgsl(program), stops: program.code.statement_lines() }
    }
}

impl Listing {
    /// Each kernel, once for every target that makes a difference to it.
    fn wgsl(program: &Program) -> Listing {
        let (mut listing, lines) = (Listing::default(), Lines::new(&program.text));
        for compiled in program.code.kernels.iter().filter(|compiled| !compiled.in_library) {
            let mut variants: Vec<(Vec<&str>, String)> = Vec::new();
            for device in &program.devices {
                let Ok(module) = compiled.kernel.module(&device.target) else { continue };
                match variants.iter_mut().find(|(_, wgsl)| *wgsl == module.wgsl) {
                    Some((devices, _)) => devices.push(&device.name),
                    None => variants.push((vec![&device.name], module.wgsl.clone())),
                }
            }
            for (devices, wgsl) in variants {
                let heading = format!("// {} on {}", compiled.kernel.name, devices.join(", "));
                listing.push(&heading, lines.line(compiled.span.start as usize));
                listing.push(&format!("{}\n", wgsl.trim_end()), 0);
            }
        }
        if listing.text.is_empty() {
            listing.push("// This program declares no kernel.", 0);
        }
        listing
    }

    fn push(&mut self, text: &str, origin: u32) {
        for line in text.split('\n') {
            self.text.extend([line, "\n"]);
            self.origins.push(origin);
        }
    }

    /// The lines that stand for one of the program's. All count from 1.
    pub fn lines_for(&self, line: u32) -> impl Iterator<Item = u32> {
        (1..).zip(&self.origins).filter(move |&(_, &origin)| origin == line && line > 0).map(|(number, _)| number)
    }
}
