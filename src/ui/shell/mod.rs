//! The frame around the panels: top bar, notices, layout and keys.

mod backend;
mod help;
mod keys;
mod look;
mod main_panels;
mod more;
mod notices;
mod panes;
mod policies;
mod shortcuts;
mod top_bar;

pub use panes::{Pane, Panes};
pub use policies::{PolicyForm, policy_differences};

use super::exchange::{self, FileIntake};
use super::recording::Imports;
use super::stepper::Stepper;
use super::strip::{Strip, Voice};
use super::teaching::{Comparison, Guide, Tour, Welcome};
use super::{AppState, browser};
use crate::player::Status;
use leptos::prelude::*;

pub fn mount() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        notices::show_panic(&panic.to_string());
    }));
    leptos::mount::mount_to_body(App);
    document().get_element_by_id("loading").inspect(|loading| loading.remove());
}

#[component]
fn App() -> impl IntoView {
    let app = AppState::new(browser::query("embed").is_some());
    let (stepper, look, tour) = (Stepper::new(app.recorder), look::Look::new(), Tour::default());
    let help = RwSignal::new(false);
    provide_context(app);
    provide_context(Imports::new(app));
    provide_context(stepper);
    provide_context(exchange::Exporter::default());
    provide_context(tour);
    provide_context(look);
    let panes = Panes::new(app, look);
    provide_context(panes);
    let guide = Guide::new(app, stepper);
    provide_context(guide);
    provide_context(Welcome::new(app, guide));
    provide_context(Voice::new(app, stepper, guide, panes.graph));
    provide_context(Comparison::new(app));
    keys::listen(app, stepper, look, help);
    exchange::open_address(app);
    if !app.is_embedded {
        // Keeping the files can wait until the first run is on screen.
        Effect::new(move |kept: Option<Option<()>>| {
            kept.flatten()
                .or_else(|| (*app.recorder.status.read() != Status::Recording).then(browser::keep_for_offline))
        });
    }
    Effect::new(move |_| {
        let title = app.title().map(|title| format!("{title} · Dagscope"));
        document().set_title(title.as_deref().unwrap_or("Dagscope"));
    });
    view! {
        <div
            class="app"
            class:is-embedded=app.is_embedded
            data-status=move || app.recorder.status.read().to_string()
            aria-busy=move || app.has_changed().to_string()
            data-tour=move || tour.subject()
        >
            <top_bar::TopBar help />
            <main>
                <notices::Notices />
                <shortcuts::Shortcuts />
                <div class="workspace">
                    <main_panels::MainPanels />
                    <Strip />
                </div>
            </main>
            <FileIntake />
            <help::Help open=help />
        </div>
    }
}
