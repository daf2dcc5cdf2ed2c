//! The words of the trade, each explained for someone who meets it for the first time.

#[derive(Debug, PartialEq)]
pub struct Term {
    /// The headword, then the other forms that prose uses. A plural in `s` needs no entry.
    pub forms: &'static [&'static str],
    pub meaning: &'static str,
}

impl Term {
    /// The term of which the whole of `words` is a form.
    pub fn named(words: &str) -> Option<&'static Term> {
        GLOSSARY.iter().find(|term| term.begins(words) == Some(words.len()))
    }

    /// The length of the longest form of this term that `text` begins with, as whole words.
    pub(super) fn begins(&self, text: &str) -> Option<usize> {
        let length = |form: &&str| {
            let head = text.get(..form.len())?;
            // An abbreviation in small letters is another word.
            let is_abbreviation = form.starts_with(char::is_uppercase);
            let rest = &text[form.len()..];
            let rest = rest.strip_prefix('s').unwrap_or(rest);
            let matches = head == *form || !is_abbreviation && head.eq_ignore_ascii_case(form);
            (matches && !rest.starts_with(char::is_alphanumeric)).then(|| text.len() - rest.len())
        };
        self.forms.iter().filter_map(length).max()
    }
}

macro_rules! glossary {
    ($($($form:literal)|+ => $meaning:literal,)*) => {
        /// In alphabetical order.
        pub static GLOSSARY: &[Term] = &[$(Term { forms: &[$($form),+], meaning: $meaning }),*];
    };
}

glossary! {
    "access mode" | "mode" => "What a kernel promises to do with an array: read, write, read_write or no_init. \
        The runtime finds edges and copies from these alone.",
    "accessor" | "host accessor" => "The host's window on a buffer. Making one waits for the data, and conflicting \
        commands are held back until it dies.",
    "allocation" => "The room that some memory has in one place. Cleanup keeps its node for as long as the memory lives.",
    "barrier" => "In a kernel, a point that a whole workgroup must reach before any of it goes on. On a queue, a \
        command that orders what is before it against what follows.",
    "buffer" => "Data that the runtime manages: it allocates it, copies it and orders its users for you.",
    "caching allocator" => "An allocator that keeps freed blocks to hand out again, instead of giving them back to the \
        device.",
    "cleanup" => "Deleting the nodes of commands that no later command can need. It frees the runtime's own memory, \
        never a buffer's.",
    "context" | "context lock" => "The runtime's state for one device, with a lock of its own. In SYCL one context \
        may hold several devices; here each has its own.",
    "copy engine" => "Hardware that moves data while the compute units run kernels.",
    "critical path" => "The chain of waits that sets the run's length. Speeding up anything else gains nothing.",
    "deadlock" => "A ring of threads, commands or locks, each waiting for the next, so that none can ever go on.",
    "default stream" => "The stream that every device starts with. It takes turns with all of that device's streams \
        but the non-blocking ones.",
    "edge" | "dependency" | "dependencies" => "An arrow from a command to one that may not start until it has finished.",
    "estimate" => "Free memory as a runtime works it out when the device will not say: capacity less what was asked \
        for. It misses whatever the runtime takes for itself.",
    "event" => "A handle that stands for a command's completion. The host or another command can wait for it.",
    "explicit memory" => "Memory behind a plain pointer. You allocate, copy, order and free it yourself.",
    "fragmentation" => "A pool's free memory lying in holes that are each too small for the request, though their sum \
        is not. A driver can avoid it by mapping scattered pages.",
    "halo" => "A copy of a neighbour's border cells, refreshed at each step so that a device can update its own.",
    "heap" => "The part of a device's memory that serves malloc inside kernels. Its size is fixed here and in CUDA; \
        ROCm's grows.",
    "horizon" => "A marker node that stands in for all older work, so that the older nodes can be deleted in bulk.",
    "host" => "The CPU and its memory: where the program runs, and where it submits commands from.",
    "host task" => "A function that the runtime runs on a host thread, in its turn in the graph.",
    "in-order queue" => "A queue whose commands each wait for the one before.",
    "invocation" => "One run of a kernel's body, for one index. A launch makes many at once.",
    "kernel" => "A function that runs on a device, once for every index of a launch.",
    "leaf" | "leaves" => "A command that the next user of a buffer may have to wait for: its last writer, or a reader \
        since. Cleanup keeps it.",
    "leaf limit" => "The most leaves that one of a buffer's lists may hold. A newcomer to a full list waits for the \
        oldest and takes its place.",
    "migration" | "migrate" | "migrating" => "Shared memory moving to whichever side touches it. A real driver moves it \
        in pages.",
    "node" => "The runtime's record of one command. It can outlive the command's run, or go before its end.",
    "out-of-order queue" => "A queue that runs each command as soon as its edges allow, whatever the order of \
        submission.",
    "pageable" | "pageable memory" => "Ordinary host memory. The operating system may move it, so a \
        driver stages a copy through pinned buffers, or pins it for the while.",
    "peer" | "peer access" => "A one-way permission for one device to reach another's memory.",
    "pinned" | "pinned memory" => "Host memory that is locked in place, so that a device can reach it directly.",
    "prefetch" => "Moving shared memory to a device ahead of time, so that its first use there need not wait.",
    "queue" => "The host's channel for submitting commands to one device.",
    "race" | "racy" => "Two accesses to the same memory, at least one a write, with nothing to order them. It is a \
        fault even when the result comes out right.",
    "RAW" | "read after write" => "Read after write: a reader waits for the command that produces its data.",
    "replica" => "One of several equally valid copies of the same data.",
    "residual" => "How far an approximate solution is from satisfying its equations.",
    "schedule" => "One of the orders in which the commands and threads may legally run.",
    "shared memory" => "Explicit memory that host and device can both touch, as it migrates on demand. CUDA calls it \
        managed memory, and by \"shared memory\" means a workgroup's scratch space.",
    "simulated" => "Worked out from the devices' cost model, not measured. The data is real; the clock is not.",
    "staging" | "staged" | "staging buffer" => "Passing a copy through small pinned buffers on the host, a chunk at a \
        time. There are two here.",
    "stale" => "Holding bytes that a newer write elsewhere has made out of date.",
    "stream" => "HIP's and CUDA's in-order queue.",
    "stream lock" => "The runtime's lock on one stream, which lets one host thread use it at a time.",
    "target" => "The description of a device's hardware that kernels are specialised for.",
    "WAR" | "write after read" => "Write after read: a writer waits until the readers of the old data are done.",
    "WAW" | "write after write" => "Write after write: a writer waits for the one before, so that its own data lands \
        last.",
    "workgroup" => "Invocations that run together, and can share local memory and barriers. CUDA and HIP call it a block.",
    "workspace" => "Scratch memory that a library routine borrows for the length of a call.",
    "write-back" => "The copy that returns a dying buffer's data to the host array that it borrowed.",
}
