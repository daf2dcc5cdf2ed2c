//! Which lessons this browser's user has done.

use crate::lesson::Lesson;
use crate::ui::AppState;
use crate::ui::browser::Preference;

/// A lesson of an instructor's course may have the name of a bundled one, so the title is kept too.
fn key(lesson: &Lesson) -> String {
    format!("{} {}", lesson.name, lesson.title())
}

pub fn is_done(lesson: &Lesson) -> bool {
    Preference::LessonsDone.get().is_some_and(|done| done.lines().any(|line| line == key(lesson)))
}

/// An exercise is done once it is solved, and any other lesson once it has been stepped through.
pub fn mark_open_lesson_done(app: AppState) {
    if let Some(lesson) = leptos::prelude::untrack(|| app.lesson()).filter(|it| !app.is_embedded && !is_done(it)) {
        Preference::LessonsDone.set(&format!("{}{}\n", Preference::LessonsDone.get().unwrap_or_default(), key(lesson)));
    }
}
