//! Says where kernels really run, and lets the user choose.

use crate::backend::BackendKind;
use crate::ui::AppState;
use crate::ui::browser::{self, Preference};
use crate::ui::widgets::Menu;
use crate::worker::BackendStatus;
use leptos::prelude::*;

#[component]
pub fn BackendBadge() -> impl IntoView {
    let app = expect_context::<AppState>();
    let status = app.recorder.backend;
    let open = RwSignal::new(false);
    let is_webgpu = Memo::new(move |_| status.get() == Some(BackendStatus::WebGpu));
    let is_dry = Memo::new(move |_| status.get() == Some(BackendStatus::Dry));
    let is_cpp = Memo::new(move |_| app.language.get().is_some());
    let adapter = LocalResource::new(move || {
        let is_wanted = is_webgpu.get();
        async move { if is_wanted { browser::adapter_name().await.as_string() } else { None } }
    });
    let detail = move || {
        status.get().map(|status| match status {
            BackendStatus::WebGpu => adapter.get().flatten().unwrap_or("unnamed adapter".into()),
            BackendStatus::Dry => "values are unknown".into(),
            BackendStatus::Cpu { .. } if is_cpp.get() => "C++ always does".into(),
            BackendStatus::Cpu { instead: Some(why) } => why,
            BackendStatus::Cpu { instead: None } => "your choice".into(),
        })
    };
    let choice = move |kind: BackendKind, name: &'static str, hint: &'static str| {
        let choose = move |_| {
            if is_cpp.get() {
                app.is_dry.set(kind == BackendKind::Dry);
            } else {
                Preference::Backend.set(&kind.to_string());
                app.backend.set(kind);
            }
            open.set(false);
        };
        let is_in_use =
            move || (is_webgpu.get(), is_dry.get()) == (kind == BackendKind::WebGpu, kind == BackendKind::Dry);
        view! {
            <button class="menu-item" aria-pressed=move || is_in_use().to_string() on:click=choose>
                <strong>{name}</strong>
                <span class="hint">{hint}</span>
            </button>
        }
    };
    let why_not = move || match status.get()? {
        BackendStatus::Cpu { instead } => instead.map(|why| {
            let advice = if window().is_secure_context() { "" } else { " WebGPU needs HTTPS or localhost." };
            view! { <p>{format!("WebGPU is not in use: {why}.{advice}")}</p> }
        }),
        BackendStatus::WebGpu | BackendStatus::Dry => None,
    };
    view! {
        <Show when=move || status.read().is_some()>
            <div class="backend">
                <span class="backend-lead">{move || if is_dry.get() { "Kernels run" } else if is_webgpu.get() { "Kernels run on" } else { "Kernels run on the" }}</span>
                <span role="status" aria-label="Back end">
                    {move || if is_dry.get() { "dry" } else if is_webgpu.get() { "WebGPU" } else { "CPU" }}
                    <span class:visually-hidden=move || !is_webgpu.get() && !is_dry.get()>" · " {detail}</span>
                </span>
                <Menu label="Choose where kernels run" face=|| () open>
                    <Show when=move || is_cpp.get()>
                    {choice(BackendKind::Cpu, "CPU", "Kernels in C++ run on this machine's processor, with every access checked.")}
                    {choice(BackendKind::Dry, "Dry", "Each launch runs only a few blocks, for its cost. Values are then unknown.")}
                    </Show>
                    <Show when=move || !is_cpp.get()>
                    {choice(BackendKind::WebGpu, "WebGPU", "Kernels run on this machine's graphics adapter.")}
                    {choice(BackendKind::Cpu, "CPU", "The same WGSL on the processor. It also finds races inside kernels.")}
                    {why_not}
                    <p class="hint">"The graph, the addresses and the simulated times do not depend on this choice."</p>
                    </Show>
                </Menu>
            </div>
        </Show>
    }
}
