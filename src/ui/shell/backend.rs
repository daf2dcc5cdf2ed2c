//! Says where kernels really run, and lets the user choose.

use crate::backend::BackendKind;
use crate::ui::Desk;
use crate::ui::browser::{self, Preference};
use crate::ui::widgets::{Glyph, Icon, Menu};
use crate::worker::BackendStatus;
use leptos::prelude::*;

#[component]
pub fn BackendBadge() -> impl IntoView {
    let desk = expect_context::<Desk>();
    let status = desk.recorder.backend;
    let open = RwSignal::new(false);
    let is_webgpu = Memo::new(move |_| status.get() == Some(BackendStatus::WebGpu));
    let adapter = LocalResource::new(move || {
        let is_wanted = is_webgpu.get();
        async move { if is_wanted { browser::adapter_name().await.as_string() } else { None } }
    });
    let words = move || {
        status.get().map(|status| match status {
            BackendStatus::WebGpu => adapter.get().flatten().map_or("WebGPU".into(), |name| format!("WebGPU · {name}")),
            BackendStatus::Cpu { instead: Some(why) } => format!("CPU · {why}"),
            BackendStatus::Cpu { instead: None } => "CPU · your choice".into(),
        })
    };
    let choice = move |kind: BackendKind, name: &'static str, hint: &'static str| {
        let choose = move |_| {
            Preference::Backend.set(&kind.to_string());
            desk.backend.set(kind);
            open.set(false);
        };
        let is_in_use = move || is_webgpu.get() == (kind == BackendKind::WebGpu);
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
        BackendStatus::WebGpu => None,
    };
    view! {
        <Show when=move || status.read().is_some()>
            <div class="backend">
                <Icon glyph=Glyph::Chip />
                <span role="status" aria-label="Back end" title=words>{words}</span>
                <Menu label="Choose where kernels run" face=|| view! { <Icon glyph=Glyph::Down /> } open>
                    {choice(BackendKind::WebGpu, "WebGPU", "Kernels run on this machine's graphics adapter.")}
                    {choice(BackendKind::Cpu, "CPU", "The same WGSL on the processor. It also finds races inside kernels.")}
                    {why_not}
                    <p class="hint">"The graph, the addresses and the simulated times do not depend on this choice."</p>
                </Menu>
            </div>
        </Show>
    }
}
