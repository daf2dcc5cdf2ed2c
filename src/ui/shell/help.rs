//! The keys, what is real and what is simulated, and the glossary.

use super::keys::KEYS;
use crate::lesson::{GLOSSARY, Term};
use crate::ui::teaching::Tour;
use crate::ui::widgets::Dialog;
use leptos::prelude::*;

#[component]
pub fn Help(open: RwSignal<bool>) -> impl IntoView {
    let tour = expect_context::<Tour>();
    let key = |(keys, action): (&'static [&'static str], &'static str)| {
        view! {
            <dt>{keys.iter().map(|&key| view! { <kbd>{key}</kbd> }).collect_view()}</dt>
            <dd>{action}</dd>
        }
    };
    let term = |term: &'static Term| {
        view! {
            <dt>{term.forms[0]}</dt>
            <dd>{term.meaning}</dd>
        }
    };
    let take_tour = move |_| {
        open.set(false);
        tour.begin();
    };
    view! {
        <Dialog title="Help" class="help" open>
            <p>
                <strong>"The data is real; the clock is not. "</strong>
                "Kernels and copies really run, on WebGPU or on the CPU. Times, addresses and capacities are simulated \
                 from each device's description, and all devices share one adapter. A figure that was measured says so."
            </p>
            <div class="row">
                <a class="button is-primary" href="manual.html" target="_blank">"Read the manual"</a>
                <button class="button" on:click=take_tour>"Take the tour"</button>
                <a class="button" href="licences.txt" target="_blank">"Licences"</a>
            </div>
            <h3>"Keys"</h3>
            <dl class="help-list">{KEYS.map(key)}</dl>
            <h3>"Glossary"</h3>
            <dl class="help-list">{GLOSSARY.iter().map(term).collect_view()}</dl>
        </Dialog>
    }
}
