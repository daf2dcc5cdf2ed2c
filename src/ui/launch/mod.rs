//! The panel on a kernel's launch.

use super::Playback;
use super::widgets::Spoken;
use crate::analysis::{Words, count, say};
use crate::log::{CommandKind, State};
use crate::view::draw::grouped;
use leptos::prelude::*;

/// How many of the newest commands are searched for a launch.
const REACH: usize = 1000;

#[component]
pub fn LaunchPanel(playback: Playback) -> impl IntoView {
    let latest = |state: State| {
        let history = state.history();
        let mut commands =
            state.submitted_commands().rev().take(REACH).filter_map(|outline| history.command(outline.id));
        let size = |extents: [u32; 3]| extents.into_iter().fold(1_u64, |all, extent| all.saturating_mul(extent.into()));
        let told = commands.find_map(|info| {
            let CommandKind::Kernel { over, workgroup } = info.kind else { return None };
            let (name, threads) = (Words(history).command_of(&info), count(size(over), "thread"));
            Some(say!("{} is launched over {}, in groups of {}.", name, threads, grouped(size(workgroup))))
        });
        told.unwrap_or_else(|| say!("No kernel has been launched by this step."))
    };
    view! {
        <section class="panel-body is-padded" aria-label="Launch">
            <p>{move || view! { <Spoken sentence=playback.with_state(latest) /> }}</p>
        </section>
    }
}
