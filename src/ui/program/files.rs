//! Adds, renames and removes the files of a C++ program.

use crate::cpp::{FILE_LIMIT, FileRole, SourceFile};
use crate::model::FileName;
use crate::ui::AppState;
use crate::ui::widgets::{Dialog, Glyph, IconButton};
use leptos::html;
use leptos::prelude::*;

#[component]
pub fn FilesButton(added: Callback<FileName>) -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <button class="icon-button files-button" aria-label="Add or change files" title="Add or change files" on:click=move |_| open.set(true)>
            "+"
        </button>
        <Dialog title="Files" class="files-dialog" open>
            <FileList open added />
        </Dialog>
    }
}

/// The name without spaces around it, if a file may have it.
fn checked(app: AppState, name: &str) -> Result<String, String> {
    let (name, program) = (name.trim(), app.draft().cpp());
    let files = program.map(|program| program.files).unwrap_or_default();
    match name {
        _ if !SourceFile::is_name(name) => Err("Write a name such as util.h or lib/kernels.cu.".into()),
        _ if files.iter().any(|file| file.name == name) => Err(format!("There is a file called {name} already.")),
        _ if files.len() >= FILE_LIMIT => Err(format!("A program may have {FILE_LIMIT} files.")),
        _ => Ok(name.into()),
    }
}

#[component]
fn FileList(open: RwSignal<bool>, added: Callback<FileName>) -> impl IntoView {
    let app = expect_context::<AppState>();
    let (refusal, doomed) = (RwSignal::new(None::<String>), RwSignal::new(None::<String>));
    let rename_main = move |event| {
        let is_source = |name: &String| FileRole::of(name) == FileRole::Source;
        let name = checked(app, &event_target_value(&event)).and_then(|name| {
            Some(name).filter(is_source).ok_or("The main file's name ends in .cu, .hip or .cpp.".into())
        });
        refusal.set(name.map(|name| app.file_name.set(Some(name))).err());
    };
    let row = move |name: String| {
        let name = StoredValue::new(name);
        let rename = move |event| {
            let (old, new) = (name.get_value(), checked(app, &event_target_value(&event)));
            let apply = |new| app.others.write().iter_mut().find(|file| file.name == old).map(|file| file.name = new);
            refusal.set(new.map(apply).err());
        };
        let remove = move |_| {
            let name = name.get_value();
            app.others.write().retain(|file| file.name != name);
        };
        let ask = move || view! { <IconButton glyph=Glyph::Trash label="Remove this file" on:click=move |_| doomed.set(Some(name.get_value())) /> };
        view! {
            <li>
                <input aria-label=format!("Name of {}", name.get_value()) spellcheck="false" value=name.get_value() on:change=rename />
                <Show when=move || doomed.get() == Some(name.get_value()) fallback=ask>
                    <button class="button" on:click=remove>"Remove for good"</button>
                </Show>
            </li>
        }
    };
    let field = NodeRef::<html::Input>::new();
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        match checked(app, &field.get().map(|field| field.value()).unwrap_or_default()) {
            Err(why) => refusal.set(Some(why)),
            Ok(name) => {
                app.others.write().push(SourceFile::new(&name, ""));
                added.run(FileName::new(&name));
                open.set(false);
            }
        }
    };
    let names = move || Vec::from_iter(app.others.read().iter().map(|file| file.name.clone()));
    view! {
        <ul class="files">
            <li>
                <input aria-label="Name of the main file" spellcheck="false" value=untrack(|| app.main_name()) on:change=rename_main />
                <span class="muted">"main"</span>
            </li>
            <For each=names key=String::clone children=row />
        </ul>
        <form class="files" on:submit=add>
            <input aria-label="Name of a new file" placeholder="util.h" spellcheck="false" node_ref=field />
            <button class="button is-primary">"Add a file"</button>
        </form>
        <p class="mistake" role="status">{move || refusal.get()}</p>
        <p class="hint">"Every .cu, .hip, .cpp and .c file is compiled, unless another includes it. Drop a header on the page to add it."</p>
    }
}
