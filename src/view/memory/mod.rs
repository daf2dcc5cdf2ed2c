//! The memory panel's cards: one for each device, and for staging, workspaces and networks once a run has any.

mod chart;
mod device;
mod heap;
mod map;
mod network;
mod pinned;
mod pools;
mod space;
mod staging;
mod workspace;

pub use space::{BlockKind, Space};

use super::Selection;
use super::draw::{Picture, Point, Theme, point};
use crate::log::Step;
use crate::log::history::State;
use crate::model::DeviceId;
use chart::Chart;

/// The space between two cards, as in the style sheet.
pub const CARD_GAP: f64 = 10.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    /// Unique among the cards.
    pub name: String,
    /// What it shows, in words.
    pub summary: String,
    /// What the inspector can say more about.
    pub subject: Selection,
    /// The latest step at which what it shows changed.
    pub changed: Step,
    pub picture: Picture,
}

/// Keeps the charts of use over time, which change only as the log grows. It serves one run.
#[derive(Default)]
pub struct MemoryView {
    charted: Step,
    charts: Vec<Chart>,
    levels: Vec<pools::Levels>,
}

impl MemoryView {
    /// Each is as wide as `room`, and the devices share its height if they can. A log without sizes has none.
    pub fn cards(&mut self, state: State, selection: Option<Selection>, room: Point, theme: Theme) -> Vec<Card> {
        let history = state.history();
        if !history.source().knows_sizes() {
            return Vec::new();
        }
        let devices = (0..history.devices().len() as u32).map(DeviceId);
        // While a run is recorded, a chart is sampled anew only once the log has grown by an eighth.
        let slack = if history.summary().is_some() { 0 } else { self.charted / 8 };
        if history.last_step() > self.charted + slack {
            if history.recording().is_some() || history.settings().has_expandable_segments() {
                self.levels = devices.clone().map(|device| pools::Levels::sample(history, device)).collect();
            } else {
                self.charts = devices.clone().map(|device| Chart::sample(history, device)).collect();
            }
            self.charted = history.last_step();
        }
        let others: Vec<_> = [pinned::card, staging::card, workspace::card, network::card]
            .iter()
            .filter_map(|card| card(state, room.x, theme))
            .collect();
        let share = point(room.x, room.y / (devices.len() + others.len()).max(1) as f64);
        let pooled = devices.clone().zip(&self.levels);
        let pooled = pooled.map(|(device, levels)| pools::card(state, device, levels, selection, share, theme));
        let cards = devices
            .zip(&self.charts)
            .map(|(device, chart)| device::card(state, device, chart, selection, share, theme));
        cards.chain(pooled).chain(others).collect()
    }
}
