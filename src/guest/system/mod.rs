//! What a program has in place of an operating system: a heap, output, a folder, a clock and threads.

mod clock;
mod endings;
mod files;
mod heap;
mod output;
mod threads;
mod wasi;

use super::thread::Thread;
use super::{Call, Guest, Import};
use crate::cpp::Setup;
use crate::model::Code;
use crate::runtime::{Host, Result};
use std::cell::{Cell, RefCell};

pub struct System {
    pub heap: heap::Heap,
    pub output: output::Output,
    files: RefCell<files::Files>,
    threads: threads::Threads,
    arguments: Vec<String>,
    random: RefCell<oorandom::Rand32>,
    exit_status: Cell<Option<u8>>,
    /// The running code has just called `exit`.
    is_exiting: Cell<bool>,
}

impl System {
    pub fn new(setup: &Setup) -> System {
        System {
            heap: heap::Heap::default(),
            output: output::Output::default(),
            files: RefCell::new(files::Files::new(&setup.files)),
            threads: threads::Threads::default(),
            arguments: setup.arguments.clone(),
            random: RefCell::new(oorandom::Rand32::new(0)),
            exit_status: Cell::new(None),
            is_exiting: Cell::new(false),
        }
    }

    pub fn has_exited(&self) -> bool {
        self.exit_status.get().is_some()
    }

    pub fn take_exit_call(&self) -> bool {
        self.is_exiting.take()
    }

    /// Lets every thread find out that the program has exited.
    pub fn wake_all(&self, host: &Host) {
        self.threads.wake_all(host);
    }

    /// After the main thread's last code.
    pub async fn end(&self, main: &Thread, outcome: Result<u32>) -> Result<()> {
        self.output.end_lines();
        self.output.print(&main.guest, &main.host, self.output.take_lines()).await;
        outcome?;
        let status = self.exit_status.get().unwrap_or(0);
        self.exit_status.set(Some(status));
        main.host.set_exit_status(status.into());
        self.wake_all(&main.host);
        self.threads.release_mutexes(&main.host);
        Ok(())
    }
}

pub fn imports() -> Vec<Import> {
    let of_the_checks = vec![
        // Settling, which comes before every call, is all that it asks for.
        Import::new("dagscope_tick", async |_: &mut Call| Ok(())).quiet(),
        Import::immediate("dagscope_refuel", |guest: &Guest, fuel: i32| {
            guest.refuel(fuel);
            Ok(())
        }),
        Import::immediate("dagscope_open_page", |guest: &Guest, address: u32| Ok(guest.space.open_page(address))),
    ];
    [of_the_checks, clock::imports(), endings::imports(), heap::imports(), threads::imports(), wasi::imports()].concat()
}

/// For an import that the table lacks, but that a program may well hold without calling it.
pub fn stand_in(module: &str, name: &str) -> Option<Import> {
    let message = format!("`{name}` is for kernels, but host code called it");
    match module {
        "wasi_snapshot_preview1" => Some(Import::immediate(name, |_: &Guest| Ok(wasi::errno::NOT_IMPLEMENTED))),
        "dagscope" => Some(Import::immediate(name, move |guest: &Guest| guest.fail::<()>(Code::Crash, &message))),
        _ => None,
    }
}
