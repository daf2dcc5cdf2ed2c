//! The noun phrases from which sentences are built.

use super::sentence::say;
use super::{Sentence, Style};
use crate::log::history::History;
use crate::log::{Block, CommandInfo, CommandKind, Contender, Lock, Object, WaitKind, Waiter};
use crate::model::{CommandId, DeviceId, MemoryId, Mode, Place, QueueId, ThreadId};

/// A name or a printed line longer than this is cut, so that it cannot crowd out the rest.
const LONGEST_TEXT: usize = 60;

/// Names things as they are named in a run.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a History);

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn strong(text: &str) -> Sentence {
    Sentence::styled(shortened(text), Style::Strong)
}

/// `1 node` or `3 nodes`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> Sentence {
    let number = number.try_into().unwrap_or(u64::MAX);
    let plural = match noun {
        "copy" => "copies".into(),
        _ => format!("{noun}s"),
    };
    format!("{number} {}", if number == 1 { noun } else { &plural }).into()
}

/// What a command does with memory that it uses in this mode.
pub fn verb(mode: Mode) -> &'static str {
    match mode {
        Mode::Read => "reads",
        Mode::Write => "writes",
        Mode::ReadWrite => "updates",
        Mode::NoInit => "overwrites",
    }
}

impl Words<'_> {
    pub fn memory(self, memory: MemoryId) -> Sentence {
        let style = Style::Memory { memory, colour: self.0.memory_colour(memory) };
        Sentence::styled(shortened(&self.0.memory_label(memory)), style)
    }

    /// Each once, in the order given.
    pub fn memories(self, memories: impl IntoIterator<Item = MemoryId>) -> Sentence {
        let mut seen = rustc_hash::FxHashSet::default();
        Sentence::list(memories.into_iter().filter(|&memory| seen.insert(memory)).map(|memory| self.memory(memory)))
    }

    /// Its label if the program named it. The rest read better as `the copy of x` than as their label, `copy x`.
    pub fn command(self, command: CommandId) -> Sentence {
        self.0.command(command).map_or_else(|| self.0.label(command).into(), |info| self.command_of(&info))
    }

    pub fn command_of(self, info: &CommandInfo) -> Sentence {
        self.command_phrase(info).naming(info.id)
    }

    /// Whether two commands read the same.
    pub fn are_namesakes(self, one: CommandId, other: CommandId) -> bool {
        self.command(one).spans == self.command(other).spans
    }

    fn command_phrase(self, info: &CommandInfo) -> Sentence {
        let label = self.0.label_of(info);
        let Some((memory, _)) = label.memory else { return strong(&label.text) };
        let memory = self.memory(memory);
        match (&info.kind, label.text.as_str()) {
            (CommandKind::Alloc { .. }, _) => say!("the allocation of {} on {}", memory, self.place(info.place)),
            (CommandKind::HostAccess { .. }, _) => say!("the host's access to {}", memory),
            (CommandKind::Release { .. }, _) => {
                say!("the {} of {} on {}", strong("release"), memory, self.place(info.place))
            }
            // A move between devices is two copies of one buffer.
            (CommandKind::Copy(copy), "copy") if self.0.devices().len() > 1 && info.queue.is_none() => {
                say!("the {} of {} to {}", strong("copy"), memory, self.place(copy.to))
            }
            (_, "write back") => say!("the {} of {}", strong("write-back"), memory),
            (_, "migrate") => say!("the {} of {}", strong("migration"), memory),
            (_, noun) => say!("the {} of {}", strong(noun), memory),
        }
    }

    /// Like [`Self::command`], but told apart from `other` if the two would read the same.
    pub fn command_before(self, command: CommandId, other: CommandId) -> Sentence {
        let phrase = self.command(command);
        match phrase.to_string().strip_prefix("the ") {
            _ if !self.are_namesakes(command, other) => phrase,
            Some(rest) => say!("an earlier {}", rest).naming(command),
            None => say!("an earlier {}", phrase),
        }
    }

    pub fn contender(self, contender: Contender) -> Sentence {
        match contender {
            Contender::Command(command) => self.command(command),
            Contender::Thread(thread) => self.thread(thread),
        }
    }

    pub fn place(self, place: Place) -> Sentence {
        match place {
            Place::Host => "the host".into(),
            Place::Device(device) => self.device(device),
        }
    }

    pub fn device(self, device: DeviceId) -> Sentence {
        strong(self.0.place_label(Place::Device(device)))
    }

    pub fn queue(self, queue: QueueId) -> Sentence {
        strong(&self.0.queue_label(queue))
    }

    pub fn thread(self, thread: ThreadId) -> Sentence {
        match self.0.name(Object::Thread(thread)) {
            _ if thread == ThreadId(1) => "the main thread".into(),
            Some(name) => say!("thread {}", strong(name)),
            None => say!("thread {}", thread.0),
        }
    }

    pub fn lock(self, lock: Lock) -> Sentence {
        match lock {
            Lock::Context(device) => say!("the <context lock> of {}", self.device(device)),
            Lock::Stream(queue) => say!("the <stream lock> of {}", self.queue(queue)),
            Lock::Mutex(_) => strong(&self.0.lock_label(lock)),
        }
    }

    /// The accessor that a `host_access` command made.
    pub fn accessor(self, command: CommandId) -> Sentence {
        match self.0.command(command).map(|info| info.kind) {
            Some(CommandKind::HostAccess { memory }) => say!("the <host accessor> of {}", self.memory(memory)),
            _ => say!("a <host accessor>"),
        }
    }

    /// Whose a block is.
    pub fn block(self, block: &Block) -> Sentence {
        block.memory.map_or_else(|| say!("the kernel <heap>"), |memory| self.memory(memory))
    }

    pub fn waiter(self, waiter: Waiter) -> Sentence {
        match waiter {
            Waiter::Thread(thread) => self.thread(thread),
            Waiter::Command(command) => self.command(command),
            Waiter::Lock(lock) => self.lock(lock),
            Waiter::Accessor(command) => self.accessor(command),
        }
    }

    /// What follows `waits for`.
    pub fn awaited(self, kind: WaitKind) -> Sentence {
        match kind {
            WaitKind::Event(command) | WaitKind::PageableCopy(command) | WaitKind::Migration(command) => {
                self.command(command)
            }
            WaitKind::BlockingCall(command) | WaitKind::Staging(command) => self.command(command),
            WaitKind::Queue(queue) | WaitKind::LaunchBlocking(queue) => say!("everything in {}", self.queue(queue)),
            WaitKind::Device(device) | WaitKind::FreeSync(device) | WaitKind::WorkspaceGrowth(device) => {
                say!("everything on {}", self.device(device))
            }
            WaitKind::HostAccessor(command) => match self.0.command(command).map(|info| info.kind) {
                Some(CommandKind::HostAccess { memory }) => say!("{} to be ready on the host", self.memory(memory)),
                _ => "a host accessor's data".into(),
            },
            WaitKind::BufferDeath(memory) => say!("the last commands that use {}", self.memory(memory)),
            WaitKind::PendingFrees(device) => say!("the pending frees on {}", self.device(device)),
            WaitKind::ProgramEnd => "all queues to drain".into(),
            WaitKind::Join(thread) => say!("{} to end", self.thread(thread)),
        }
    }
}

/// Why the host waits although the program does not say so. It follows [`Words::awaited`].
pub fn hidden_wait_cause(kind: WaitKind) -> Sentence {
    match kind {
        WaitKind::BufferDeath(_) => say!(", as that <buffer> is being destroyed"),
        WaitKind::PageableCopy(_) => say!(", as a copy to <pageable memory> returns only when done"),
        WaitKind::Migration(_) => say!(", as <shared memory> must move to the host before the host touches it"),
        WaitKind::LaunchBlocking(_) => say!(", as `launch_blocking` is on"),
        WaitKind::FreeSync(_) => say!(", as this call gives memory up only once the device is idle"),
        WaitKind::BlockingCall(_) => say!(", as this call returns only when done"),
        WaitKind::Staging(_) => say!(", as so much <pageable memory> does not fit the staging buffers at once"),
        WaitKind::PendingFrees(_) => say!(", as the <caching allocator> has no room until they have run"),
        WaitKind::WorkspaceGrowth(_) => say!(", as the <workspace> cannot grow while work may be using it"),
        _ => Sentence::default(),
    }
}
