//! The settings that override the program's own `set` lines.

use crate::analysis::Sentence;
use crate::lang::apply_override;
use crate::model::{AllocatorKind, CleanupPolicy, Coherence, Locking, MIB, Settings, Tracking};
use crate::share::Overrides;
use crate::ui::teaching::{SchedulerSwitch, SeedSearch};
use crate::ui::widgets::Spoken;
use crate::ui::{AppState, Playback};
use leptos::prelude::*;
use strum::VariantNames;

#[derive(Clone, Copy)]
struct Policy {
    name: &'static str,
    /// Empty for a number.
    choices: &'static [&'static str],
    hint: &'static str,
    read: fn(&Settings) -> String,
}

macro_rules! policies {
    (@read $name:ident) => { |now| now.$name.to_string() };
    (@read $name:ident $read:expr) => { $read };
    ($($name:ident $choices:expr, $hint:literal $(, $read:expr)?;)*) => {
        &[$(Policy { name: stringify!($name), choices: $choices, hint: $hint, read: policies!(@read $name $($read)?) }),*]
    };
}

const POLICIES: &[Policy] = policies! {
    cleanup CleanupPolicy::VARIANTS, "When nodes are deleted";
    leaf_limit &[], "Entries in a buffer's leaf list";
    tracking Tracking::VARIANTS, "Whether disjoint slices conflict";
    coherence Coherence::VARIANTS, "How many copies can be current";
    allocator AllocatorKind::VARIANTS, "How addresses are handed out";
    expandable_segments &["false", "true"], "A cache's pools grow by pages", |now| now.cache.expandable_segments.to_string();
    max_split_size_mb &[], "Larger cached blocks stay whole; 0 for none", |now| (now.cache.max_split_size.unwrap_or(0) / MIB).to_string();
    roundup_power2_divisions &[], "Cached sizes in each doubling; 0 for any", |now| now.cache.divisions(0).to_string();
    launch_blocking &["false", "true"], "Each submission waits for its queue";
    locking Locking::VARIANTS, "The order in which a copy takes locks";
    staging_size &[], "Bytes in each staging buffer";
    schedule &[], "0, or a seed for another legal order";
};

/// Each of `settings` that is not as in `other`, such as `cleanup: none`.
pub fn policy_differences(settings: &Settings, other: &Settings) -> Vec<String> {
    let differing = POLICIES.iter().filter(|policy| (policy.read)(settings) != (policy.read)(other));
    differing.map(|policy| format!("{}: {}", policy.name, (policy.read)(settings))).collect()
}

#[component]
pub fn Policies() -> impl IntoView {
    let app = expect_context::<AppState>();
    view! {
        <PolicyForm overrides=app.overrides playback=app.recorder.playback />
        <SeedSearch />
        <SchedulerSwitch />
    }
}

/// Shows the settings that `playback` ran with, and edits `overrides`.
#[component]
pub fn PolicyForm(overrides: RwSignal<Overrides>, playback: Playback) -> impl IntoView {
    view! {
        {POLICIES.iter().map(|&policy| view! { <PolicyRow policy overrides playback /> }).collect_view()}
        <div>
            <button
                class="button"
                disabled=move || overrides.read().is_empty()
                on:click=move |_| overrides.set(Overrides::new())
            >
                "Use the program's own settings"
            </button>
        </div>
    }
}

#[component]
fn PolicyRow(policy: Policy, overrides: RwSignal<Overrides>, playback: Playback) -> impl IntoView {
    let Policy { name, choices, hint, read } = policy;
    let mistake = RwSignal::new(None::<String>);
    let value = Memo::new(move |_| {
        overrides.read().get(name).cloned().unwrap_or_else(|| read(playback.history.read().settings()))
    });
    let set = move |value: String| {
        let checked = apply_override(&mut Settings::default(), &format!("{name}={value}"));
        if checked.is_ok() {
            overrides.write().insert(name.into(), value);
        }
        mistake.set(checked.err());
    };
    let choice = move |&choice: &&'static str| {
        view! {
            <button aria-pressed=move || (*value.read() == choice).to_string() on:click=move |_| set(choice.into())>
                {choice}
            </button>
        }
    };
    let control = if choices.is_empty() {
        let is_invalid = move || mistake.read().is_some().to_string();
        let change = move |event| set(event_target_value(&event));
        view! { <input aria-label=name aria-invalid=is_invalid prop:value=value on:change=change /> }.into_any()
    } else {
        let buttons = choices.iter().map(choice).collect_view();
        view! { <div class="segmented" role="group" aria-label=name>{buttons}</div> }.into_any()
    };
    view! {
        <div class="policy" class:is-overridden=move || overrides.read().contains_key(name)>
            <div>
                <code>{name}</code>
                <p class="hint">{hint}</p>
            </div>
            {control}
            {move || mistake.get().map(|mistake| view! { <p class="mistake" role="alert"><Spoken sentence=Sentence::quoting(&mistake) /></p> })}
        </div>
    }
}
