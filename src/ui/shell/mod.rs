//! The frame around the panels: top bar, notices, layout and keys.

mod backend;
mod help;
mod keys;
mod look;
mod more;
mod notices;
mod panes;
mod policies;
mod shortcuts;
mod stage;
mod top_bar;

pub use panes::{Pane, Panes};
pub use policies::{PolicyForm, policy_differences};

use super::exchange::{self, FileIntake};
use super::recorder::Status;
use super::recording::Imports;
use super::stepper::Stepper;
use super::strip::{Strip, Voice};
use super::teaching::{Comparison, Guide, Tour, Welcome};
use super::{Desk, browser};
use leptos::prelude::*;

pub fn mount() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        notices::show_last_word(&panic.to_string());
    }));
    leptos::mount::mount_to_body(App);
    document().get_element_by_id("loading").inspect(|loading| loading.remove());
}

#[component]
fn App() -> impl IntoView {
    let desk = Desk::new(browser::query("embed").is_some());
    let (stepper, look, tour) = (Stepper::new(desk.recorder), look::Look::new(), Tour::default());
    let help = RwSignal::new(false);
    provide_context(desk);
    provide_context(Imports::new(desk));
    provide_context(stepper);
    provide_context(exchange::Exporter::default());
    provide_context(tour);
    provide_context(look);
    provide_context(Panes::new(desk, look));
    let guide = Guide::new(desk, stepper);
    provide_context(guide);
    provide_context(Welcome::new(desk, guide));
    provide_context(Voice::new(desk, stepper, guide));
    provide_context(Comparison::new(desk));
    keys::listen(desk, stepper, look, help);
    exchange::open_address(desk);
    if !desk.is_embedded {
        // Keeping the files can wait until the first run is on screen.
        Effect::new(move |kept: Option<Option<()>>| {
            kept.flatten()
                .or_else(|| (*desk.recorder.status.read() != Status::Recording).then(browser::keep_for_offline))
        });
    }
    Effect::new(move |_| {
        let title = desk.title().map(|title| format!("{title} · Dagscope"));
        document().set_title(title.as_deref().unwrap_or("Dagscope"));
    });
    view! {
        <div
            class="app"
            class:is-embedded=desk.is_embedded
            data-status=move || desk.recorder.status.read().to_string()
            aria-busy=move || desk.has_changed().to_string()
            data-tour=move || tour.subject()
        >
            <top_bar::TopBar help />
            <main>
                <notices::Notices />
                <shortcuts::Shortcuts />
                <div class="workspace">
                    <stage::Stage />
                    <Strip />
                </div>
            </main>
            <FileIntake />
            <help::Help open=help />
        </div>
    }
}
