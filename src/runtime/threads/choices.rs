//! The order of a run in which the learner is the scheduler.
//!
//! One thing happens at a time: a ready command runs to its end, or a thread goes on to its next call. Wherever there
//! are several such things, the `choices` setting picks. Past its end the first is taken, so that every run ends.

use crate::log::{Contender, Event};
use crate::model::ThreadId;
use crate::runtime::simulation::Simulation;

/// The log lists no more, since nobody could choose among them.
const MOST_OFFERED: usize = 16;

impl Simulation {
    pub(crate) fn is_hand_scheduled(&self) -> bool {
        self.settings.choices.is_some()
    }

    /// A lock is a point of choice only while another thread could take it first.
    pub(super) fn may_switch_at_locks(&self) -> bool {
        self.is_hand_scheduled() && self.threads.alive() > 1
    }

    /// The thread to poll. None means that something else happened instead.
    pub(super) fn next_chosen_thread(&mut self) -> Option<ThreadId> {
        if self.execution.next_timer().is_some() {
            self.fire_timer();
            return None;
        }
        // Commands come first, or a thread that polls for one would starve it.
        let commands = self.execution.unchosen.keys().copied().map(Contender::Command);
        let threads = self.threads.wakeups.in_order().into_iter().map(Contender::Thread);
        let offered: Vec<Contender> = commands.chain(threads).take(MOST_OFFERED).collect();
        let mut chosen = 0;
        if offered.len() > 1 {
            let number = self.threads.choices_made;
            let given = self.settings.choices.as_ref().and_then(|choices| choices.get(number as usize));
            chosen = given.copied().filter(|&choice| (choice as usize) < offered.len()).unwrap_or(0);
            self.threads.choices_made = number.saturating_add(1);
            self.log.note(|| Event::Chose { number, offered: offered.clone(), chosen });
        }
        self.exchange.spend_fuel();
        match offered.get(chosen as usize) {
            None => self.report_standstill(),
            Some(&Contender::Command(command)) => self.start_chosen(command),
            Some(&Contender::Thread(thread)) => {
                self.clock.advance_to(self.clock.now().max(self.threads.wakeups.remove(thread)));
                return Some(thread);
            }
        }
        None
    }
}
