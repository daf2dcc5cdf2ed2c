//! Explains why nothing can run, by the shortest cycle in the graph of who waits for whom.

use super::{Blocker, Locks, MAIN, Threads};
use crate::log::{Event, Lock, WaitLink, Waiter};
use crate::model::{Advice, Code, Dialect, Finding, Line};
use crate::runtime::buffer::Buffers;
use crate::runtime::device::Devices;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::execution::Execution;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

/// A longer cycle is worded by its ends.
const MOST_WORDED: usize = 12;

#[derive(Default)]
struct Waits {
    graph: DiGraph<WaitLink, ()>,
    nodes: FxHashMap<Waiter, NodeIndex>,
}

impl Waits {
    fn node(&mut self, waiter: Waiter) -> NodeIndex {
        *self.nodes.entry(waiter).or_insert_with(|| self.graph.add_node(WaitLink { waiter, line: Line::NONE }))
    }

    fn place(&mut self, waiter: Waiter, line: Line) {
        let node = self.node(waiter);
        self.graph[node].line = line;
    }

    fn link(&mut self, waiter: Waiter, awaited: Waiter) {
        let (from, to) = (self.node(waiter), self.node(awaited));
        self.graph.add_edge(from, to, ());
    }

    /// The cycle that the main thread is stuck on, or else its chain of waits up to a thread that has ended.
    fn cycle(&mut self) -> Vec<WaitLink> {
        let (mut trail, mut seen) = (vec![self.node(Waiter::Thread(MAIN))], FxHashSet::default());
        while let Some(&last) = trail.last().filter(|&&last| seen.insert(last)) {
            trail.extend(self.graph.neighbors(last).next());
        }
        let end = trail[trail.len() - 1];
        if self.graph.neighbors(end).next().is_some() {
            let cycle = &trail[trail.iter().position(|&node| node == end).unwrap_or(0)..];
            // Any thread on the cycle waits for exactly one thing, so the way back from there closes the shortest.
            let thread =
                cycle.iter().copied().find(|&node| matches!(self.graph[node].waiter, Waiter::Thread(_))).unwrap_or(end);
            let next = self.graph.neighbors(thread).next().unwrap_or(thread);
            trail = astar(&self.graph, next, |node| node == thread, |_| 1, |_| 0).map_or(trail, |(_, path)| path);
            trail.rotate_right(1);
        }
        trail.into_iter().map(|node| self.graph[node].clone()).collect()
    }
}

/// Everything that can wait or be waited for, at a moment when nothing can run.
pub struct Deadlock<'a> {
    pub threads: &'a Threads,
    pub locks: &'a Locks,
    pub execution: &'a Execution,
    pub buffers: &'a Buffers,
    pub devices: &'a Devices,
    pub dialect: Dialect,
}

impl Deadlock<'_> {
    /// Logs the cycle, and gives the error that ends the run.
    pub fn explain(&self, log: &mut EventWriter) -> Box<Finding> {
        let cycle = self.waits().cycle();
        let mut parts: Vec<String> = cycle.iter().map(|link| self.describe_waiter(link)).collect();
        if parts.len() > MOST_WORDED {
            let skipped = parts.len() - MOST_WORDED;
            parts.splice(MOST_WORDED / 2..MOST_WORDED / 2 + skipped, [format!("a chain of {skipped} more")]);
        }
        let has = |test: fn(&Waiter) -> bool| cycle.iter().any(|link| test(&link.waiter));
        let mutexes = cycle.iter().filter(|link| matches!(link.waiter, Waiter::Lock(Lock::Mutex(_)))).count();
        let is_abandoned =
            cycle.iter().any(|link| matches!(link.waiter, Waiter::Thread(id) if !self.threads.is_alive(id)));
        let advice = if is_abandoned {
            "Unlock the mutex before its thread ends"
        } else if has(|waiter| matches!(waiter, Waiter::Accessor(_))) {
            &self.dialect.advise(Advice::EndAccessor)
        } else if has(|waiter| matches!(waiter, Waiter::Lock(Lock::Context(_)))) {
            "Take the locks in one order, as `locking = ordered` does"
        } else if mutexes > 1 {
            "Take mutexes in one order, and hold none while waiting"
        } else if mutexes == 1 && cycle.len() == 2 {
            "A thread cannot lock a mutex that it holds already. Unlock it first, or remove the second lock"
        } else if mutexes == 1 {
            "Unlock the mutex before waiting"
        } else {
            "Remove one of these waits"
        };
        if let (false, Waiter::Thread(first)) = (is_abandoned, cycle[0].waiter) {
            parts.push(format!("thread {}", first.0));
        }
        let message =
            format!("nothing can run: {} waits for {}. {advice}", parts[0], parts[1..].join(", which waits for "));
        let message = self.describe_parked(&cycle).unwrap_or(message);
        let mut finding = Finding::new(Code::Deadlock, cycle[0].line, message);
        let mut seen = FxHashSet::from_iter([Line::NONE, finding.line]);
        finding.related_lines.extend(cycle.iter().map(|link| link.line).filter(|&line| seen.insert(line)));
        for link in &cycle {
            if let Waiter::Command(id) | Waiter::Accessor(id) = link.waiter {
                finding.commands.push(id);
            }
        }
        log.note(|| Event::Deadlocked { cycle });
        Box::new(finding)
    }

    /// A chain may end at a thread that waits for no one in particular.
    fn describe_parked(&self, chain: &[WaitLink]) -> Option<String> {
        let Waiter::Thread(last) = chain.last()?.waiter else { return None };
        let links = chain.iter().take(MOST_WORDED).map(|link| self.describe_waiter(link));
        self.threads.wakeups.parked.contains_key(&last).then(|| {
            let links = links.chain(["a condition variable that nothing will notify".into()]).collect::<Vec<_>>();
            format!("nothing can run: {} waits for {}", links[0], links[1..].join(", which waits for "))
        })
    }

    fn waits(&self) -> Waits {
        let mut waits = Waits::default();
        for id in self.threads.ids() {
            let (entry, thread) = (&self.threads[id], Waiter::Thread(id));
            waits.place(thread, entry.site.line);
            entry.task.iter().for_each(|task| waits.link(Waiter::Command(task.id()), thread));
            match &entry.blocker {
                Some(Blocker::Command(command)) => waits.link(thread, Waiter::Command(command.id())),
                Some(Blocker::Lock(lock)) => waits.link(thread, Waiter::Lock(*lock)),
                Some(Blocker::Thread(other)) => waits.link(thread, Waiter::Thread(*other)),
                None => {}
            }
        }
        for (&lock, held) in &self.locks.held {
            waits.place(Waiter::Lock(lock), held.line);
            waits.link(Waiter::Lock(lock), Waiter::Thread(held.holder));
        }
        let waiter_in = |slot: u32| Waiter::Command(self.execution[slot].command.id());
        for entry in self.execution.iter() {
            waits.place(Waiter::Command(entry.command.id()), entry.site.line);
            entry.dependents.iter().for_each(|&slot| waits.link(waiter_in(slot), Waiter::Command(entry.command.id())));
        }
        for buffer in self.buffers.iter() {
            for lock in buffer.tracked().locks.iter() {
                let accessor = Waiter::Accessor(lock.command.id());
                waits.place(accessor, lock.line);
                // An accessor that outlives its thread is in a variable that the main thread destroys last.
                waits.link(
                    accessor,
                    Waiter::Thread(if self.threads.is_alive(lock.thread) { lock.thread } else { MAIN }),
                );
                lock.held.iter().filter_map(|held| held.slot()).for_each(|slot| waits.link(waiter_in(slot), accessor));
            }
        }
        waits
    }

    fn describe_waiter(&self, WaitLink { waiter, line }: &WaitLink) -> String {
        match *waiter {
            Waiter::Thread(id) if self.threads.is_alive(id) => format!("thread {} on line {line}", id.0),
            Waiter::Thread(id) => format!("thread {}, which has ended", id.0),
            Waiter::Command(_) => format!("the command from line {line}"),
            Waiter::Accessor(_) => format!("the host accessor from line {line}"),
            Waiter::Lock(lock @ Lock::Mutex(_)) => {
                match self.locks.held.get(&lock).and_then(|held| held.name.as_ref()?.get()) {
                    Some(name) => format!("the mutex `{name}` locked on line {line}"),
                    None => format!("the mutex locked on line {line}"),
                }
            }
            Waiter::Lock(Lock::Stream(_)) => format!("the stream lock taken on line {line}"),
            Waiter::Lock(Lock::Context(device)) => {
                format!("the context lock of {} taken on line {line}", self.devices[device].spec.name)
            }
        }
    }
}
