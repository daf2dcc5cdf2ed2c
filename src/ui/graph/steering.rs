//! Where the camera stands: on what the strip speaks of, until the user moves it.

use super::Choices;
use crate::model::CommandId;
use crate::ui::Playback;
use crate::ui::widgets::{PerRun, depend_on, growth, inner_size};
use crate::view::draw::{Point, Rect, point};
use crate::view::graph::{Camera, Extent, GraphView, Options, Request};
use leptos::html;
use leptos::prelude::*;

/// Which run is on show, and how far its log has grown. The lanes are fitted to the panel anew when this changes.
type RunProgress = (u32, (u64, bool));

/// The graph, as the panel is asked to show it.
#[derive(Clone, Copy)]
pub struct Subject {
    pub playback: Playback,
    pub choices: Choices,
    size: Signal<Point>,
    /// The size that the lanes are planned for.
    fitted: Memo<(RunProgress, Point)>,
    view: PerRun<GraphView>,
}

impl Subject {
    pub fn new(playback: Playback, choices: Choices, element: NodeRef<html::Div>) -> Subject {
        let (size, growth) = (inner_size(element), growth(playback));
        // The strip takes a line more or less from step to step, which must not rescale the graph.
        let fitted = Memo::new(move |before: Option<&(_, Point)>| {
            let (run, size) = ((playback.generation.get(), growth.get()), size.get());
            let is_alike = |before: &&(_, Point)| {
                before.0 == run && before.1.x == size.x && (0.7..1.4).contains(&(size.y / before.1.y))
            };
            before.filter(is_alike).copied().unwrap_or((run, size))
        });
        Subject { playback, choices, size, fitted, view: PerRun::new(playback) }
    }

    pub fn ask<T>(self, ask: impl FnOnce(&mut GraphView, Request) -> T) -> T {
        depend_on(self.choices.folding);
        let (_, panel) = self.fitted.get();
        let options = Options { panel: Some((panel.x as u32, panel.y as u32)), ..self.choices.options.get() };
        let (selection, source) = (self.playback.selection.get(), self.playback.source.get());
        self.playback.with_state(|state| {
            self.view.with(|view| ask(view, Request { state, options, selection, source: &source }))
        })
    }
}

#[derive(Clone, Copy)]
pub struct Steering {
    pub extent: Memo<Extent>,
    /// The nodes that the strip speaks of.
    pub named: Memo<Vec<(CommandId, Rect)>>,
    /// Where the user has put the camera. None while it follows the action.
    pub manual: RwSignal<Option<Camera>>,
    pub camera: Memo<Camera>,
}

impl Steering {
    pub fn new(subject: Subject, named: Signal<Vec<CommandId>>) -> Steering {
        let Subject { playback, choices, size, .. } = subject;
        let (extent, manual) = (Memo::new(move |_| subject.ask(GraphView::extent)), RwSignal::new(None::<Camera>));
        let named = Memo::new(move |_| {
            let commands = named.get();
            subject.ask(|view, request| view.places(request, &commands))
        });
        let moment = Memo::new(move |_| (playback.generation.get(), playback.cursor.get(), choices.options.get()));
        let seen = StoredValue::new((None, None, Point::default()));
        let camera = Memo::new(move |previous: Option<&Camera>| {
            let (extent, named, manual) = (extent.get(), named.get(), manual.get());
            let now @ (moment, selection, size) = (Some(moment.get()), playback.selection.get(), size.get());
            let before = std::mem::replace(&mut *seen.write_value(), now);
            let following = Camera { scale: extent.scale, ..previous.copied().unwrap_or_default() };
            let camera = Camera { size, ..manual.unwrap_or(following) };
            // A new selection is brought into view even after the user has panned, and stays there as the inspector
            // opens. Clearing one moves nothing.
            let is_selection_due = before.1 != selection || before.0 == moment && before.2 != size;
            let camera = match extent.selected {
                Some(selected) if is_selection_due => camera.showing(selected),
                _ if manual.is_none() && (before.0 != moment || before.1 == selection) => {
                    camera.showing_most(named.into_iter().map(|(_, rect)| rect).chain(extent.focus))
                }
                _ => camera,
            };
            camera.kept_on(&extent)
        });
        // A new selection may have moved the camera, and the user's next move starts from there.
        let keep = move |camera: Camera| manual.update_untracked(|manual| *manual = manual.map(|_| camera));
        Effect::watch(move || camera.get(), move |&camera, _, _| keep(camera), false);
        Effect::watch(
            move || (playback.generation.get(), choices.options.get()),
            move |_, _, _| manual.set(None),
            false,
        );
        Steering { extent, named, manual, camera }
    }

    /// Says whether that moved it.
    pub fn steer(self, camera: Camera) -> bool {
        let camera = camera.kept_on(&self.extent.get_untracked());
        let has_moved = camera != self.camera.get_untracked();
        if has_moved {
            self.manual.set(Some(camera));
        }
        has_moved
    }

    pub fn zoom(self, factor: f64) {
        let camera = self.camera.get_untracked();
        self.steer(camera.zoomed(factor, point(camera.size.x / 2.0, camera.size.y / 2.0)));
    }
}
