//! Which panels the middle of the screen shows.

use super::look::{Form, Look};
use crate::lesson::Sight;
use crate::ui::AppState;
use crate::view::graph::GraphKind;
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
pub enum Pane {
    /// A tab only on a phone. Wider screens give the code a column of its own.
    Code,
    Graph,
    Timeline,
    Launch,
    Trace,
    /// A tab only where the memory has no column of its own.
    Memory,
}

#[derive(Clone, Copy)]
pub struct Panes {
    pub upper: RwSignal<Pane>,
    pub lower: RwSignal<Pane>,
    pub graph: RwSignal<GraphKind>,
    /// The tabs that there are, in order.
    pub offered: Memo<Vec<Pane>>,
    wants_two: RwSignal<bool>,
    look: Look,
}

impl Panes {
    pub fn new(app: AppState, look: Look) -> Panes {
        let source = Memo::new(move |_| app.recorder.playback.history.read().source());
        let offered = Memo::new(move |_| {
            let code = (look.form.get() == Form::Phone).then_some(Pane::Code);
            let has_commands = source.get().knows_commands();
            let views = [Pane::Graph, Pane::Timeline, Pane::Launch, Pane::Trace].into_iter().filter(|_| has_commands);
            let memory = (look.form.get() != Form::Columns || !has_commands).then_some(Pane::Memory);
            code.into_iter().chain(views).chain(memory).collect::<Vec<_>>()
        });
        let (upper, lower) = (RwSignal::new(Pane::Graph), RwSignal::new(Pane::Timeline));
        let panes = Panes { upper, lower, graph: RwSignal::default(), offered, wants_two: RwSignal::new(false), look };

        let sights = Memo::new(move |_| match source.get() {
            source if source.knows_lines() => app.notes.read().shows.clone(),
            source if source.knows_times() => vec![Sight::Timeline, Sight::Program],
            _ => vec![Sight::Runtime],
        });
        let is_cpp = Memo::new(move |_| crate::cpp::is_cpp(&app.text.read()));
        Effect::new(move |_| {
            // A `.dag` program is there to show the runtime at work.
            app.opened.track();
            panes.graph.set(if is_cpp.get() { GraphKind::Program } else { GraphKind::Runtime });
            panes.open_with(&sights.get());
        });
        Effect::new(move |_| {
            let offered = offered.get();
            let usual = offered.iter().copied().find(|&pane| pane != Pane::Code).unwrap_or(Pane::Graph);
            upper.maybe_update(|upper| !offered.contains(upper) && std::mem::replace(upper, usual) != usual);
        });
        // One panel is never shown twice: choosing the other's tab swaps them.
        for (own, other) in [(upper, lower), (lower, upper)] {
            let swap = move |&now: &Pane, before: Option<&Pane>, _| {
                let spare = if now == Pane::Graph { Pane::Timeline } else { Pane::Graph };
                if other.get_untracked() == now {
                    other.set(before.copied().filter(|&before| before != now).unwrap_or(spare));
                }
            };
            Effect::watch(move || own.get(), swap, false);
        }
        panes
    }

    fn open_with(self, sights: &[Sight]) {
        let pane = |sight: &Sight| match sight {
            Sight::Program | Sight::Runtime => Pane::Graph,
            Sight::Timeline => Pane::Timeline,
            Sight::Launch => Pane::Launch,
            Sight::Trace => Pane::Trace,
            Sight::Memory => Pane::Memory,
        };
        for (sight, kind) in [(Sight::Program, GraphKind::Program), (Sight::Runtime, GraphKind::Runtime)] {
            if sights.contains(&sight) {
                self.graph.set(kind);
            }
        }
        let offered = self.offered.get_untracked();
        let mut wanted = sights.iter().map(pane).filter(|pane| offered.contains(pane));
        let upper = wanted.next().unwrap_or(if offered.contains(&Pane::Graph) { Pane::Graph } else { Pane::Memory });
        let lower = wanted.find(|&pane| pane != upper);
        self.upper.set(upper);
        self.lower.set(lower.unwrap_or(if upper == Pane::Graph { Pane::Timeline } else { Pane::Graph }));
        self.wants_two.set(lower.is_some());
    }

    pub fn can_split(self) -> bool {
        self.look.form.get() != Form::Phone && self.offered.read().contains(&self.lower.get())
    }

    pub fn is_split(self) -> bool {
        self.wants_two.get() && self.can_split()
    }

    pub fn toggle_split(self) {
        self.wants_two.update(|two| *two = !*two);
    }

    pub fn shows(self, pane: Pane) -> bool {
        self.upper.get() == pane || self.is_split() && self.lower.get() == pane
    }

    /// Brings a panel into view, if it is one of the tabs.
    pub fn show(self, pane: Pane) {
        untrack(|| {
            if self.offered.read().contains(&pane) && !self.shows(pane) {
                self.upper.set(pane);
            }
        });
    }

    pub fn show_runtime_graph(self) {
        self.graph.set(GraphKind::Runtime);
        self.show(Pane::Graph);
    }
}
