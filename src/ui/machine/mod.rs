//! Edits the program's `device` lines from a form.

use super::AppState;
use super::widgets::{Dialog, Glyph, IconButton, Spoken};
use crate::analysis::Sentence;
use crate::model::{Bytes, DeviceSpec, TargetKey};
use crate::view::machine::Machine;
use leptos::prelude::*;
use strum::IntoEnumIterator;

#[derive(Clone, Copy)]
struct Editing {
    text: RwSignal<String>,
    machine: Memo<Result<Machine, String>>,
    /// Why the latest change was not made.
    refusal: RwSignal<Option<String>>,
}

impl Editing {
    fn change(self, change: impl FnOnce(&Machine) -> Result<String, String>) {
        let changed = self.machine.with_untracked(|machine| change(machine.as_ref()?));
        self.refusal.set(changed.map(|text| self.text.set(text)).err());
    }

    fn read<T: Default>(self, device: usize, read: impl FnOnce(&Machine, &DeviceSpec) -> T) -> T {
        self.machine.with(|machine| {
            machine
                .as_ref()
                .ok()
                .and_then(|machine| Some(read(machine, machine.devices.get(device)?)))
                .unwrap_or_default()
        })
    }
}

#[component]
pub fn MachineDialog(open: RwSignal<bool>) -> impl IntoView {
    let (app, refusal) = (expect_context::<AppState>(), RwSignal::new(None));
    // Closing the dialog commits the field being edited. If that is refused, a notice must say so in its place.
    let pass_on = move |why: &Option<String>, _: Option<&_>, _| {
        if let Some(why) = why.as_ref().filter(|_| !open.get_untracked()) {
            app.complaint.set(Some(format!("The device was not changed: {why}.")));
        }
    };
    Effect::watch(move || refusal.get(), pass_on, false);
    view! {
        <Dialog title="Devices" class="machine-dialog" open>
            <MachineEditor text=app.text refusal />
        </Dialog>
    }
}

#[component]
fn MachineEditor(text: RwSignal<String>, refusal: RwSignal<Option<String>>) -> impl IntoView {
    let editing = Editing { text, machine: Memo::new(move |_| Machine::read(&text.read())), refusal };
    refusal.set(None);
    let count = move || editing.machine.read().as_ref().map_or(0, |machine| machine.devices.len());
    let problem = move || match &*editing.machine.read() {
        Err(fault) => Some(format!("The devices can be edited once the program compiles: {fault}.")),
        Ok(_) => editing.refusal.get().map(|why| format!("Not changed: {why}.")),
    };
    view! {
        <div class="machine" role="group" aria-label="Machine">
            <p class="muted">"Each change is written into the program’s " <code>"device"</code> " lines."</p>
            <For each=move || 0..count() key=|device| *device children=move |device| device_form(editing, device) />
            <p class="machine-problem" role="status">{move || problem().map(|words| view! { <Spoken sentence=Sentence::quoting(&words) /> })}</p>
            <button class="button" disabled=move || count() == 0 on:click=move |_| editing.change(Machine::add_device)>
                "Add a device"
            </button>
        </div>
    }
}

fn device_form(editing: Editing, device: usize) -> impl IntoView {
    let name = move || editing.read(device, |_, spec| spec.name.to_string());
    let field = move |key: String, default: String| {
        let key = StoredValue::new(key);
        view! {
            <label>
                <code>{key.get_value()}</code>
                <input
                    placeholder=default
                    spellcheck="false"
                    prop:value=move || editing.read(device, |machine, _| machine.declared(device, &key.read_value()).unwrap_or_default().to_owned())
                    on:change=move |event| editing.change(|machine| machine.set(device, &key.read_value(), &event_target_value(&event)))
                />
            </label>
        }
    };
    let set_reporting = move |event| {
        editing.change(|machine| {
            machine.set(device, "reports_memory", if event_target_checked(&event) { "" } else { "false" })
        });
    };
    view! {
        <div class="machine-device" role="group" aria-label=name>
            <div class="machine-row">
                <strong>{name}</strong>
                {field("memory".into(), Bytes(DeviceSpec::named("").memory).to_string())}
                <IconButton glyph=Glyph::Trash label="Remove this device" on:click=move |_| editing.change(|machine| machine.remove_device(device)) />
            </div>
            <details>
                <summary>"Target and reporting"</summary>
                {TargetKey::iter().map(|key| field(key.to_string(), "automatic".into())).collect_view()}
                <label>
                    <code>"reports_memory"</code>
                    <input type="checkbox" prop:checked=move || editing.read(device, |_, spec| spec.reports_memory) on:change=set_reporting />
                </label>
            </details>
        </div>
    }
}
