//! Decides what the page opens with: a link, a named lesson, this tab's draft, the latest draft or the first lesson.

use crate::lesson::{Lesson, lessons};
use crate::log::history::Anchor;
use crate::share::{Draft, Link};
use crate::ui::Desk;
use crate::ui::browser::{self, Preference};
use leptos::prelude::*;

pub fn open_address(desk: Desk) {
    let asked = open_link(desk).or_else(|| open_lesson(desk));
    if asked != Some(Ok(())) && !reopen_draft(desk) {
        desk.open(Draft::of(lessons()[0].text));
    }
    desk.complaint.set(asked.and_then(Result::err));
    // A link pasted over this page's address changes only the fragment, which loads nothing.
    window_event_listener_untyped("hashchange", move |_| desk.complaint.set(open_link(desk).and_then(Result::err)));
}

fn open_link(desk: Desk) -> Option<Result<(), String>> {
    let fragment = location_hash().filter(|fragment| Link::is_meant(fragment))?;
    let opened = Link::decode(&fragment).map(|link| {
        if desk.take_up(link.draft(), link.targets) {
            desk.is_dry.set(link.is_dry);
            desk.set_address(&format!("#{fragment}"));
            desk.run_if_safe(Anchor::Step(link.step));
        }
    });
    Some(opened.map_err(|error| error.to_string()))
}

fn open_lesson(desk: Desk) -> Option<Result<(), String>> {
    Some(Lesson::named(&browser::query("lesson")?).and_then(|lesson| {
        let version = browser::query("language").map(|name| lesson.version_named(&name)).transpose()?;
        desk.open_lesson_in(lesson, version.and_then(|version| version.language));
        Ok(())
    }))
}

fn reopen_draft(desk: Desk) -> bool {
    let latest = || desk.drafts.list().first().is_some_and(|(id, _)| desk.reopen(id));
    !desk.is_embedded && (Preference::OpenDraft.get().is_some_and(|id| desk.reopen(&id)) || latest())
}
