//! Keeps the edges' markup from one scene to the next. A step changes few edges, and wording their tooltips is the
//! slowest part of drawing a scene.

use super::links::Link;
use super::route::Route;
use crate::log::{History, Step};
use crate::view::draw::{Pen, Theme};
use rustc_hash::FxHashMap;

/// All that an edge's markup depends on, besides the log and the theme.
type Drawn = (Link, Route, Pen);

#[derive(Default)]
pub struct EdgeCache {
    /// The log's length is here because a name may come later than the thing that it names.
    valid_for: (Step, Theme),
    previous: FxHashMap<String, (Drawn, String)>,
    current: FxHashMap<String, (Drawn, String)>,
}

impl EdgeCache {
    /// Forgets all but the edges of the last scene.
    pub fn begin_scene(&mut self, history: &History, theme: Theme) {
        self.previous = std::mem::take(&mut self.current);
        if std::mem::replace(&mut self.valid_for, (history.last_step(), theme)) != self.valid_for {
            self.previous.clear();
        }
    }

    pub fn markup(&mut self, key: &str, drawn: Drawn, draw: impl FnOnce() -> String) -> String {
        let known = self.previous.remove(key).filter(|(before, _)| *before == drawn);
        let markup = known.map_or_else(draw, |(_, markup)| markup);
        self.current.insert(key.into(), (drawn, markup.clone()));
        markup
    }
}
