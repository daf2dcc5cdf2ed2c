//! The back end that runs kernels on the host's processor, from the same IR that a GPU would get.

mod arithmetic;
mod lanes;
mod launch;
mod lower;
mod machine;
mod memory;
mod program;
mod race;
mod storage;

use super::{Backend, Fault, Launch, Span, Work, WorkResults};
use launch::Launcher;
use program::Program;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use storage::Storages;

/// Does each piece of work as it is submitted.
#[derive(Default)]
pub struct Cpu {
    storages: Storages,
    /// By the id of their module.
    programs: FxHashMap<u64, Program>,
    launcher: Launcher,
    results: WorkResults,
    has_failed: bool,
}

impl Cpu {
    fn perform(&mut self, work: Work) -> Result<(), Fault> {
        match work {
            Work::Create { storage, words, fill, line } => self.storages.create(storage, words, fill, line),
            Work::Destroy(storage) => self.storages.destroy(storage),
            Work::Write { storage, start, words } => {
                self.storages.slice(Span { storage, start, len: words.len() as u32 })?.copy_from_slice(&words);
            }
            Work::Fill { span, value } => self.storages.fill(span, value)?,
            Work::Copy { to, from } => self.storages.copy(to, from)?,
            Work::Launch(launch) => self.launch(&launch)?,
            Work::Read(span) => self.results.reads.push(self.storages.read(span)?),
        }
        Ok(())
    }

    fn launch(&mut self, launch: &Launch) -> Result<(), Fault> {
        let program = match self.programs.entry(launch.module.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(lower::lower(&launch.module).ok_or_else(|| Fault::too_complex(launch))?),
        };
        self.results.faults.extend(self.launcher.run(launch, program, &mut self.storages)?);
        Ok(())
    }
}

impl Backend for Cpu {
    fn submit(&mut self, work: Work) {
        if !self.has_failed
            && let Err(fault) = self.perform(work)
        {
            self.results.faults.push(fault);
            self.has_failed = true;
        }
    }

    async fn settle(&mut self) -> WorkResults {
        std::mem::take(&mut self.results)
    }

    fn is_saturated(&self) -> bool {
        !self.results.faults.is_empty()
    }
}
