//! The open program as an answer to hand in: the exercise that it came from, and the learner's predictions.

use crate::lesson::{Course, Lesson, Notes, exercise_of, lessons};
use crate::share::{Draft, Predictions};
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Answer {
    /// The instructor's course that the address names.
    pub course: RwSignal<Option<&'static Course>>,
    /// The exercise as it was opened or pasted. None while an author writes one.
    pub original: RwSignal<Option<String>>,
    /// The first guess at each question of the unedited exercise.
    pub predictions: RwSignal<Predictions>,
    /// The text that sets the goals, and its notes.
    pub exercise: Memo<String>,
    pub notes: Memo<Notes>,
}

/// The course's lessons, and then the bundled ones.
fn known<'any>(course: Option<&'static Course>) -> impl Iterator<Item = &'any Lesson> {
    course.into_iter().flat_map(|course| &course.lessons).chain(lessons())
}

impl Answer {
    pub fn new(text: RwSignal<String>, own_notes: Memo<Notes>) -> Answer {
        let (course, original) = (RwSignal::new(None), RwSignal::new(None::<String>));
        let exercise =
            Memo::new(move |_| exercise_of(&text.read(), original.read().as_deref(), known(course.get())).to_owned());
        let notes = Memo::new(move |_| Notes::parse(&exercise.read()));
        let answer = Answer { course, original, predictions: RwSignal::default(), exercise, notes };
        // A title and goals that arrive in one edit were pasted, and later edits are the answer to them.
        let follow_title = move |title: &Option<String>, before: Option<&Option<String>>, _| {
            let is_another = original.read_untracked().as_ref().is_none_or(|old| Notes::parse(old).title != *title);
            if title.is_some() && Some(title) != before && is_another && !own_notes.read_untracked().goals.is_empty() {
                original.set(Some(text.get_untracked()));
                answer.predictions.set(Predictions::new());
            }
        };
        Effect::watch(move || own_notes.read().title.clone(), follow_title, false);
        answer
    }

    pub fn lessons(self) -> impl Iterator<Item = &'static Lesson> {
        known(self.course.get())
    }

    /// How many lessons there are in the instructor's course, or in the bundled track, that `lesson` is part of.
    pub fn length_of_track(self, lesson: &Lesson) -> usize {
        match self.course.get().filter(|course| course.lessons.iter().any(|own| std::ptr::eq(own, lesson))) {
            Some(course) => course.lessons.len(),
            None => lessons().iter().filter(|other| other.track == lesson.track).count(),
        }
    }

    pub fn load(self, draft: &Draft) {
        self.original.set(draft.original.clone());
        self.predictions.set(draft.predictions.clone());
    }
}
