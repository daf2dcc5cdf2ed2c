//! The lessons of both tracks, the user's drafts, and files.

use super::progress::is_done;
use super::versions::language_name;
use crate::cpp::Language;
use crate::lesson::{Lesson, Track, lessons, new_program, snapshot};
use crate::share::Draft;
use crate::ui::AppState;
use crate::ui::exchange::{Picker, pick};
use crate::ui::recording::Imports;
use crate::ui::widgets::{Dialog, Glyph, Icon, IconButton};
use leptos::prelude::*;
use strum::IntoEnumIterator;

#[component]
pub fn Gallery() -> impl IntoView {
    let app = expect_context::<AppState>();
    let (open, imports) = (RwSignal::new(false), expect_context::<Imports>());
    let kind = move || match app.lesson() {
        Some(lesson) => {
            let place = format!("{} of {}", lesson.number, app.answer.length_of_track(lesson));
            view! { <span class="visually-hidden">"Lesson "</span> {place} }.into_any()
        }
        None if imports.is_lesson() => "Lesson".into_any(),
        None if app.has_import() => "Imported".into_any(),
        None => "Draft".into_any(),
    };
    let title = move || app.title().unwrap_or("Untitled".into());
    let closing = move |act: fn(AppState)| {
        move |_| {
            open.set(false);
            act(app);
        }
    };
    let start = move |language| {
        let begin = move |_| {
            open.set(false);
            app.open(Draft::of(&new_program(language)));
        };
        let name = language_name(language);
        let label = format!("New program in {name}");
        view! { <button class="button is-primary" aria-label=label on:click=begin>{name}</button> }
    };
    let open_snapshot = move |_| {
        open.set(false);
        imports.open_lesson();
    };
    view! {
        <div class="picker gallery-picker">
            <button class="button is-quiet" aria-haspopup="dialog" title="Lessons and drafts" on:click=move |_| open.set(true)>
                <span class="picker-kind">{kind}</span>
                " "
                <strong>{title}</strong>
                <Icon glyph=Glyph::Down />
            </button>
        </div>
        <Dialog title="Lessons and drafts" class="gallery" open>
            <div class="row">
                <strong>"New program in"</strong>
                {Language::iter().map(Some).chain([None]).map(start).collect_view()}
            </div>
            <div class="row">
                <button class="button" on:click=closing(|_| pick(Picker::Files))>"Open a file"</button>
                <button class="button" on:click=closing(|_| pick(Picker::Folder))>"Open a folder"</button>
                <button class="button" hidden=move || app.has_import() on:click=closing(AppState::download)>"Save as a file"</button>
                <span class="hint">"Or drop a program, its folder, a saved run, a PyTorch snapshot or trace, or graph dumps anywhere on the page."</span>
            </div>
            <DraftList open />
            <LessonList open />
            <h3>"From a real GPU"</h3>
            <ul class="lessons">
                <li>
                    <button class="lesson" aria-current=move || imports.is_lesson().to_string() on:click=open_snapshot>
                        <strong>{snapshot::TITLE}</strong>
                        <span class="hint">{snapshot::POINT}</span>
                    </button>
                </li>
            </ul>
        </Dialog>
    }
}

#[component]
fn LessonList(open: RwSignal<bool>) -> impl IntoView {
    let (app, search) = (expect_context::<AppState>(), RwSignal::new(String::new()));
    // The course is in C++, so it opens in the reader's API, or else in the first that a topic has.
    let language_of = move |lesson: &Lesson| {
        let wanted = app.language.get_untracked();
        let has_it = wanted.is_some() && lesson.versions.iter().any(|version| version.language == wanted);
        if has_it { wanted } else { lesson.versions[0].language }
    };
    let entry = move |lesson: &'static Lesson| {
        let language = language_of(lesson);
        let choose = move |_| {
            open.set(false);
            app.open_lesson_in(lesson, language);
        };
        let is_open = app.lesson().is_some_and(|open| std::ptr::eq(open, lesson));
        let (title, point, is_exercise) = lesson.summary_in(language);
        let languages: Vec<String> = lesson.versions.iter().map(|version| language_name(version.language)).collect();
        view! {
            <li>
                <button class="lesson" aria-current=is_open.to_string() on:click=choose>
                    <span class="lesson-number">{lesson.number}</span>
                    <strong>
                        {title}
                        {is_exercise.then(|| view! { " " <span class="count">"exercise"</span> })}
                        {is_done(lesson).then(|| view! { " " <span class="count is-done">"done"</span> })}
                    </strong>
                    <span class="hint">{point.replace('`', "")} " " <span class="muted">{format!("({})", languages.join(", "))}</span></span>
                </button>
            </li>
        }
    };
    let sections = move || {
        let wanted = search.read().to_lowercase();
        let is_found = |lesson: &&Lesson| {
            let has = |word: &str| {
                lesson.name.contains(word) || lesson.versions.iter().any(|it| it.text.to_lowercase().contains(word))
            };
            wanted.split_whitespace().all(has)
        };
        let own =
            app.answer.course.get().map(|course| (&*course.title, course.lessons.iter().filter(is_found).collect()));
        let bundled = Track::iter()
            .map(|track| (track.title(), lessons().iter().filter(|it| it.track == track).filter(is_found).collect()));
        let sections: Vec<(&str, Vec<&Lesson>)> =
            own.into_iter().chain(bundled).filter(|(_, found): &(_, Vec<_>)| !found.is_empty()).collect();
        let nothing =
            sections.is_empty().then(|| view! { <p class="muted" role="status">"No lesson has those words."</p> });
        let section = |(title, found): (&'static str, Vec<&'static Lesson>)| {
            view! { <h3>{title}</h3> <ol class="lessons">{found.into_iter().map(entry).collect_view()}</ol> }
        };
        (nothing, sections.into_iter().map(section).collect_view())
    };
    view! {
        <input type="search" class="lesson-search" aria-label="Search the lessons" placeholder="Search the lessons, or their code" bind:value=search />
        {sections}
    }
}

/// The drafts that hold something of the user's own, the latest first.
pub fn own_drafts(app: AppState) -> Vec<(String, Draft)> {
    let mut drafts = app.drafts.list();
    drafts.retain(|(_, draft)| !Lesson::is_bundled(&draft.text));
    drafts
}

#[component]
fn DraftList(open: RwSignal<bool>) -> impl IntoView {
    let app = expect_context::<AppState>();
    let drafts = RwSignal::new(own_drafts(app));
    let to_delete = RwSignal::new(None::<String>);
    let entry = move |(id, draft): (String, Draft)| {
        let is_open = id == app.drafts.open_id();
        let id = StoredValue::new(id);
        let reopen = move |_| {
            open.set(false);
            app.reopen(&id.get_value());
        };
        let delete = move |_| {
            app.drafts.delete(&id.get_value());
            drafts.set(own_drafts(app));
        };
        let ask = move || view! { <IconButton glyph=Glyph::Trash label="Delete draft" on:click=move |_| to_delete.set(Some(id.get_value())) /> };
        let saved =
            js_sys::Date::new(&(draft.saved_ms as f64).into()).to_locale_string("default", &js_sys::Object::new());
        view! {
            <li class="draft">
                <button class="lesson" aria-current=is_open.to_string() on:click=reopen>
                    <strong>{draft.title()}</strong>
                    <span class="hint">{String::from(saved)}</span>
                </button>
                {(!is_open).then(|| view! {
                    <Show when=move || to_delete.get() == Some(id.get_value()) fallback=ask>
                        <button class="button" on:click=delete>"Delete for good"</button>
                    </Show>
                })}
            </li>
        }
    };
    view! {
        <Show when=move || !drafts.read().is_empty()>
            <h3>"Your drafts"</h3>
            <ul class="lessons drafts">{move || drafts.get().into_iter().map(entry).collect_view()}</ul>
        </Show>
    }
}
