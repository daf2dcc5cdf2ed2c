//! Finds waits that only cost overlap. Only a program with one thread is judged, so one suspect is enough.

use crate::log::CommandKind;
use crate::model::{Advice, Code, CommandId, Dialect, Line, QueueId};
use crate::runtime::draft::Draft;
use crate::runtime::event_writer::EventWriter;
use crate::runtime::observation::{Observations, Observed};
use crate::runtime::race::{Stamp, Touch};
use crate::runtime::{Command, Queue};

/// A wait that held the host up, and whose result the host has not looked at.
enum Suspect {
    Explicit {
        line: Line,
        /// The in-order queue that keeps the order without the wait. None if buffers keep it.
        queue: Option<QueueId>,
        /// The line of a submission that it delayed.
        delayed: Option<Line>,
    },
    Free(BlockingFree),
}

/// A free that waited for its whole device.
pub struct BlockingFree {
    pub line: Line,
    /// What the host knew before.
    pub before: Stamp,
    pub ended_ns: u64,
}

pub struct WaitHints {
    dialect: Dialect,
    observations: Observations,
    suspect: Option<Suspect>,
    /// The first command after a blocking free, until it runs.
    delayed_by_free: Option<(CommandId, BlockingFree)>,
}

impl WaitHints {
    pub fn new(dialect: Dialect) -> WaitHints {
        WaitHints { dialect, observations: Observations::default(), suspect: None, delayed_by_free: None }
    }

    #[inline]
    pub(super) fn observe(&mut self) -> Observed {
        self.observations.note()
    }

    /// An observation since the wait clears it of suspicion.
    #[inline]
    fn suspect(&mut self) -> &mut Option<Suspect> {
        if self.observations.take() {
            self.suspect = None;
        }
        &mut self.suspect
    }

    /// A wait that is not judged, since it may have a reason that the hints cannot see.
    pub fn note_excused_wait(&mut self) {
        self.suspect = None;
    }

    /// A free justifies an explicit wait before it, but not the wait that a blocking free makes by itself.
    pub fn note_free(&mut self) {
        self.suspect().take_if(|suspect| matches!(suspect, Suspect::Explicit { .. }));
    }

    /// A wait was needless if only submissions that are ordered anyway came between it and this one.
    pub fn note_wait(&mut self, log: &mut EventWriter, line: Line, queue: Option<&Queue>, awaited: &[Command]) {
        let queue = queue.filter(|queue| queue.is_in_order() && !queue.is_default_stream()).map(Queue::id);
        if let Some(Suspect::Explicit { line, queue: needed, delayed: Some(next) }) = self.suspect().take()
            && (needed.is_none() || needed == queue)
        {
            log.find(Code::NeedlessWait, line, Some(next), || {
                let keeper = if needed.is_some() { "the queue is in order" } else { "buffers order the commands" };
                format!(
                    "the host looks at nothing between this wait and the submission on line {next}, and {keeper} \
                     anyway. The wait costs overlap, though it does let the graph be cleaned up"
                )
            });
        }
        let needs_queue = awaited.iter().any(Command::needs_waiting);
        if awaited.iter().any(|command| !command.is_finished()) && (queue.is_some() || !needs_queue) {
            *self.suspect() = Some(Suspect::Explicit { line, queue: queue.filter(|_| needs_queue), delayed: None });
        }
    }

    pub fn note_blocking_free(&mut self, free: BlockingFree) {
        *self.suspect() = Some(Suspect::Free(free));
    }

    pub fn note_submission(&mut self, line: Line, own: &Queue, command: &Command, draft: &Draft) {
        match self.suspect() {
            Some(Suspect::Explicit { queue, delayed, .. })
                if *queue == Some(own.id()) || (queue.is_none() && !command.needs_waiting()) =>
            {
                delayed.get_or_insert(line);
            }
            other => {
                let Some(Suspect::Free(free)) = other.take() else { return };
                let is_work =
                    matches!(draft.kind, CommandKind::Kernel { .. } | CommandKind::Copy(_) | CommandKind::Fill { .. });
                let was_ready =
                    draft.dependencies.iter().all(|edge| edge.on.end_ns().is_some_and(|end| end < free.ended_ns));
                self.delayed_by_free = (is_work && was_ready).then(|| (command.id(), free));
            }
        }
    }

    /// What a command touches is known only when it runs, and only then whether it needed the free's wait.
    pub fn note_run(&mut self, log: &mut EventWriter, command: CommandId, line: Line, touches: &[Touch]) {
        let delayed = self.delayed_by_free.take_if(|(delayed, _)| *delayed == command && !touches.is_empty());
        let Some((_, free)) = delayed else { return };
        let is_new = !log.has_found(Code::NeedlessWait, free.line, Some(line));
        if is_new && touches.iter().all(|touch| touch.follows_its_rivals(&free.before)) {
            log.find(Code::NeedlessWait, free.line, Some(line), || {
                format!(
                    "this free waits for the whole device, which holds up the command on line {line}, though that \
                     needs none of the work that was running. {}",
                    self.dialect.advise(Advice::FreeWithoutBlocking)
                )
            });
        }
    }
}
