//! Decides which of a block's waiting threads go on, and what their calls give.

use crate::guest::device::check::order::each_lane;
use crate::guest::device::check::{Checker, End, Waiting};
use crate::guest::device::prepare::sites::{Action, Site, Wait};
use crate::guest::device::tables::Turn;
use crate::guest::layout::state::REWINDING;
use crate::model::Code;

pub enum Standing {
    /// Some threads have turns.
    Running,
    Finished,
    /// Its threads' turns come once every block is there.
    AtGridBarrier,
}

fn wait_of(site: &Site) -> Wait {
    if let Action::Wait(wait) = site.action { wait } else { Wait::Yield }
}

/// Fills `turns`. Lanes normally wait for those behind them in the code, but not once `is_starved`: those may be spinning.
pub fn release(checker: &mut Checker, turns: &mut Vec<Turn>, is_starved: bool) -> Standing {
    let (kernel, warp_size) = (checker.setting.kernel.clone(), checker.setting.shape.warp_size as usize);
    let (sites, threads) = (&kernel.sites[..], checker.waiting.len());
    let (mut at_barrier, mut held, mut votes) = (None, None, 0);
    let mut parted = None;
    turns.clear();
    for first in (0..threads).step_by(warp_size) {
        let (mut live, mut in_warp_calls, mut thread) = (0u64, 0u64, first);
        while thread < threads && thread < first + warp_size {
            let waiting = &checker.waiting[thread];
            if waiting.site != 0 {
                live |= 1 << (thread - first);
                if let Action::Wait(Wait::Barrier | Wait::GridBarrier) = sites[waiting.site as usize].action {
                    votes += (waiting.argument != 0) as u64;
                    match at_barrier {
                        None => at_barrier = Some((thread, waiting.origin)),
                        Some((_, origin)) if origin == waiting.origin => {}
                        Some((_, origin)) if sites[origin as usize].line == sites[waiting.origin as usize].line => {}
                        Some(_) => parted = parted.or(Some(thread)),
                    }
                } else {
                    in_warp_calls |= 1 << (thread - first);
                    held = held.or(Some(thread));
                }
            }
            thread += 1;
        }
        if in_warp_calls != 0 {
            Warp { checker, sites, first, live, turns }.release(in_warp_calls, is_starved);
        }
    }
    match (held, at_barrier) {
        _ if !turns.is_empty() => Standing::Running,
        (Some(thread), _) => {
            report_stuck_warp(checker, thread);
            Standing::Finished
        }
        (None, None) => Standing::Finished,
        (None, Some((first, _))) => {
            parted.into_iter().for_each(|other| report_parted(checker, [first, other]));
            checker.order.pass_barrier();
            let mut thread = 0;
            while thread < threads {
                if checker.waiting[thread].site != 0 {
                    turns.push(Turn { thread: thread as u32, state: REWINDING, result: votes });
                }
                thread += 1;
            }
            match wait_of(&sites[checker.waiting[first].site as usize]) {
                Wait::GridBarrier => Standing::AtGridBarrier,
                _ => Standing::Running,
            }
        }
    }
}

struct Warp<'a> {
    checker: &'a mut Checker,
    sites: &'a [Site],
    /// Its first thread.
    first: usize,
    /// The lanes that have not returned.
    live: u64,
    turns: &'a mut Vec<Turn>,
}

impl Warp<'_> {
    fn lane(&self, lane: usize) -> &Waiting {
        &self.checker.waiting[self.first + lane]
    }

    fn site(&self, lane: usize) -> &Site {
        &self.sites[self.lane(lane).site as usize]
    }

    fn those(&self, lanes: u64, test: impl Fn(usize) -> bool) -> u64 {
        each_lane(lanes).filter(|&lane| test(lane)).fold(0, |found, lane| found | 1 << lane)
    }

    fn release(&mut self, waiting: u64, is_starved: bool) {
        let (mut left, mut unnamed, turns_before) = (waiting, 0, self.turns.len());
        while left != 0 {
            let lane = left.trailing_zeros() as usize;
            let (wait, named) = (wait_of(self.site(lane)), self.lane(lane).lanes & self.live);
            if wait == Wait::Yield {
                self.turns.push(Turn { thread: (self.first + lane) as u32, state: REWINDING, result: 0 });
            } else if named >> lane & 1 == 0 {
                unnamed |= 1 << lane;
            } else {
                let agrees = |other| wait_of(self.site(other)) == wait && self.lane(other).lanes & self.live == named;
                let arrived = self.those(named & waiting, agrees);
                if arrived == named {
                    self.complete(named, wait);
                }
                left &= !arrived;
            }
            left &= !(1 << lane);
        }
        while (is_starved || self.turns.len() == turns_before)
            && let Some(hindmost) = each_lane(unnamed).min_by_key(|&lane| self.site(lane).order)
        {
            let together = self.those(unnamed, |lane| self.lane(lane).site == self.lane(hindmost).site);
            self.complete(together, wait_of(self.site(hindmost)));
            unnamed &= !together;
        }
    }

    fn complete(&mut self, lanes: u64, wait: Wait) {
        let common = match wait {
            Wait::Ballot => self.those(lanes, |lane| self.lane(lane).argument != 0),
            Wait::Reduce => {
                let how = self.lane(lanes.trailing_zeros() as usize).argument;
                let values = each_lane(lanes).map(|lane| self.lane(lane).value as u32);
                values.reduce(|one, other| combine(how, one, other)).unwrap_or(0).into()
            }
            _ => 0,
        };
        for lane in each_lane(lanes) {
            let &Waiting { argument: from, value, .. } = self.lane(lane);
            let result = match wait {
                Wait::Shuffle if from < 64 && lanes >> from & 1 == 1 => self.lane(from as usize).value,
                Wait::Shuffle => value,
                Wait::Match => self.those(lanes, |other| self.lane(other).value == value),
                _ => common,
            };
            self.turns.push(Turn { thread: (self.first + lane) as u32, state: REWINDING, result });
        }
        let warp = self.first as u32 / self.checker.setting.shape.warp_size;
        self.checker.order.pass_warp_call(warp, lanes, lanes == self.live);
    }
}

/// `how` is a `dagscope_reduction`.
fn combine(how: u32, one: u32, other: u32) -> u32 {
    match how {
        0 => one.wrapping_add(other),
        1 => (one as i32).min(other as i32) as u32,
        2 => (one as i32).max(other as i32) as u32,
        3 => one.min(other),
        4 => one.max(other),
        5 => one & other,
        6 => one | other,
        _ => one ^ other,
    }
}

/// A real device may go on as if the two were one barrier, and so does this.
fn report_parted(checker: &mut Checker, threads: [usize; 2]) {
    if checker.findings.iter().any(|finding| finding.code == Code::KernelRace) {
        return;
    }
    let sites = threads.map(|thread| checker.waiting[thread].origin);
    let [one, other] = threads.map(|thread| checker.name_thread(checker.order.block.index, Some(thread as u32)));
    let ([here, there], terms) = (sites.map(|site| checker.line_of(site)), checker.terms());
    let text = format!(
        "{one} waits at the barrier on line {here}, but {other} at the one on line {there}, so neither orders what it \
         should. All {}s of a {} must come to the same barrier: move it out of the `if` or the loop",
        terms.thread, terms.block
    );
    checker.findings.push(checker.finding(Code::KernelRace, &sites, &text));
}

fn report_stuck_warp(checker: &mut Checker, thread: usize) {
    let (Waiting { origin, lanes, .. }, terms) = (checker.waiting[thread], checker.terms());
    let lanes = lanes & (!0 >> (64 - checker.setting.shape.warp_size));
    let text = format!(
        "on line {}, {} waits for ever for lanes {lanes:#x} of its {}, since some of them wait somewhere else. Let all \
         of them make this call, or name only those that do",
        checker.line_of(origin),
        checker.name_thread(checker.order.block.index, Some(thread as u32)),
        terms.warp,
    );
    checker.end = Some(End::Limit(Box::new(checker.finding(Code::Deadlock, &[origin], &text))));
}
