//! Decides what the page opens with: a link, a named lesson, a draft, a course or the opening lesson.

use crate::lesson::{COURSE_INDEX, Course, CourseIndex, Lesson, opening_lesson, snapshot};
use crate::log::history::Anchor;
use crate::model::Bytes;
use crate::share::{Draft, Link, MOST_BYTES};
use crate::ui::AppState;
use crate::ui::browser::{self, Preference};
use crate::ui::recording::Imports;
use leptos::prelude::*;
use leptos::task::spawn_local;

pub fn open_address(app: AppState) {
    match browser::query("course") {
        // That lesson is an import, which is shown in front of a program.
        None if browser::query("lesson").as_deref() == Some(snapshot::NAME) => {
            open_program(app);
            expect_context::<Imports>().open_lesson();
        }
        None => open_program(app),
        Some(folder) => {
            app.recorder.await_program();
            spawn_local(async move {
                let course = fetch_course(&folder).await;
                app.answer.course.set(course.as_ref().ok().copied());
                untrack(|| open_program(app));
                if let Err(why) = course {
                    app.complaint.set(Some(format!("The course `{folder}` could not be opened: {why}.")));
                }
            });
        }
    }
    // A link pasted over this page's address changes only the fragment, which loads nothing.
    window_event_listener_untyped("hashchange", move |_| app.complaint.set(open_link(app).and_then(Result::err)));
}

fn open_program(app: AppState) {
    let (asked, course) = (open_link(app).or_else(|| open_lesson(app)), app.answer.course.get_untracked());
    if asked != Some(Ok(())) && !reopen_draft(app, course.is_none()) {
        match course.and_then(|course| course.lessons.first()) {
            Some(first) => app.open_lesson_in(first, first.versions[0].language),
            None => app.open(Draft::of(opening_lesson().text)),
        }
    }
    app.complaint.set(asked.and_then(Result::err));
}

async fn fetch_course(folder: &str) -> Result<&'static Course, String> {
    let fetch =
        async |name: &str| match browser::course_file(folder, name).await.map_err(browser::describe)?.as_string() {
            Some(text) if text.len() <= MOST_BYTES => Ok(text),
            _ => Err(format!("{name} is over the limit of {}", Bytes(MOST_BYTES as u64))),
        };
    let (index, mut texts) = (CourseIndex::parse(&fetch(COURSE_INDEX).await?)?, Vec::new());
    for file in &index.files {
        texts.push(fetch(file).await?);
    }
    Ok(Course::of(index, texts))
}

fn open_link(app: AppState) -> Option<Result<(), String>> {
    let fragment = location_hash().filter(|fragment| Link::is_meant(fragment))?;
    let opened = Link::decode(&fragment).map(|link| {
        if app.take_up(link.draft(), link.targets) {
            app.is_dry.set(link.is_dry);
            app.set_address(&format!("#{fragment}"));
            app.run_if_safe(Anchor::Step(link.step));
        }
    });
    Some(opened.map_err(|error| error.to_string()))
}

fn open_lesson(app: AppState) -> Option<Result<(), String>> {
    let name = browser::query("lesson").filter(|name| name != snapshot::NAME)?;
    let lesson = untrack(|| app.answer.lessons().find(|lesson| lesson.name == name));
    Some(lesson.map_or_else(|| Lesson::named(&name), Ok).and_then(|lesson| {
        let version = browser::query("language").map(|name| lesson.version_named(&name)).transpose()?;
        app.open_lesson_in(lesson, version.and_then(|version| version.language));
        Ok(())
    }))
}

/// This tab's own draft, or else, with `or_latest`, that of any tab.
fn reopen_draft(app: AppState, or_latest: bool) -> bool {
    let latest = || or_latest && app.drafts.list().first().is_some_and(|(id, _)| app.reopen(id));
    !app.is_embedded && (Preference::OpenDraft.get().is_some_and(|id| app.reopen(&id)) || latest())
}
