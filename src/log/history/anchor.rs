//! Places in a run that still mean something in another run of nearly the same program.

use super::History;
use crate::log::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Step(Step),
    /// This many events into the statement that begins after `before` others, or at its end if that comes first.
    Statement {
        before: usize,
        events: Step,
    },
    /// Where the first statement on this line has had its whole effect.
    AfterLine(u32),
    /// Where the program is first about to run something below this line, outside any call.
    Through(u32),
    /// Just before the scheduler's choice that follows this many others, or the end if there is none.
    Choice(usize),
    /// After the program's last statement, before its variables are destroyed.
    LastStatement,
    End,
}

impl History {
    pub fn anchor(&self, step: Step) -> Anchor {
        let statements = &self.threads.statements;
        let begun = statements.count_at(step);
        let Some((began, _)) = statements.at(step) else { return Anchor::Step(step) };
        let within = |events| Anchor::Statement { before: begun - 1, events };
        match statements.get(begun) {
            None if step == self.last_step() && self.summary().is_some() => Anchor::End,
            Some((next, _)) if next == step + 1 => within(Step::MAX),
            _ => within(step - began),
        }
    }

    /// None while the run has not got that far. A run that ends without getting there gives its nearest place.
    pub fn locate(&self, anchor: Anchor) -> Option<Step> {
        let statements = &self.threads.statements;
        let end = self.summary().map(|_| self.last_step());
        let just_before = |index: usize| statements.get(index).map(|(step, _)| step - 1);
        let found = match anchor {
            Anchor::Step(step) => return Some(step).filter(|&step| step <= self.last_step()).or(end),
            Anchor::End => return end,
            Anchor::Choice(earlier) => return self.choices().nth(earlier).map(|step| step - 1).or(end),
            Anchor::Statement { before, events } => statements
                .get(before)
                .and_then(|(began, _)| Some(began.saturating_add(events).min(just_before(before + 1).or(end)?))),
            Anchor::AfterLine(line) => {
                let all = statements.values();
                all.iter().position(|statement| statement.line == line).and_then(|first| {
                    just_before((first + 1..all.len()).find(|&next| all[next].depth <= all[first].depth)?)
                })
            }
            Anchor::Through(line) => {
                let mut all = statements.values().iter();
                all.position(|statement| statement.depth == 0 && statement.line.in_main_file() > Some(line))
                    .and_then(just_before)
            }
            Anchor::LastStatement => None,
        };
        found.or_else(|| {
            let end = end?;
            // Tearing down counts as a statement on line 0, as does each file of an imported series.
            let tearing_down = statements.back_from(end).find(|(_, statement)| statement.line == 0);
            Some(tearing_down.filter(|_| self.source.knows_lines()).map_or(end, |(step, _)| step - 1))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::{Event, RunSummary};
    use crate::model::{Line, ThreadId};

    /// A statement on each of lines 1, 2, ..., which prints this many times.
    fn run(prints: &[usize], ended: bool) -> History {
        let thread = ThreadId(1);
        let mut events = Vec::new();
        for (&count, line) in prints.iter().zip(1..) {
            events.push(Event::Statement { thread, site: Line::from(line).into(), depth: 0, time_ns: 0 });
            events.extend(vec![Event::Printed { thread, text: String::new() }; count]);
        }
        let summary =
            RunSummary { finished: true, simulated_ns: 0, commands: 0, peak_nodes: 0, final_nodes: 0, devices: vec![] };
        events.extend([Event::TearingDown, Event::Ended(Box::new(summary))].into_iter().filter(|_| ended));
        events.into_iter().collect()
    }

    #[test]
    fn every_step_is_found_again_in_its_own_run() {
        let history = run(&[2, 0, 3], true);
        for step in 0..=history.last_step() {
            assert_eq!(history.locate(history.anchor(step)), Some(step));
        }
    }

    #[test]
    fn another_run_keeps_step_by_statement_however_many_events_each_has() {
        let (short, long) = (run(&[1, 1], true), run(&[4, 2], true));
        assert_eq!(long.locate(short.anchor(2)), Some(5));
        assert_eq!(short.locate(long.anchor(4)), Some(2));
        assert_eq!(long.locate(short.anchor(short.last_step())), Some(long.last_step()));
    }

    #[test]
    fn a_place_is_awaited_until_the_run_ends() {
        assert_eq!(run(&[1, 1], false).locate(Anchor::AfterLine(1)), Some(2));
        assert_eq!(run(&[1, 1], false).locate(Anchor::Through(2)), None);
        assert_eq!(run(&[1, 1], true).locate(Anchor::Through(2)), Some(4));
    }
}
