//! Lessons: what a program's comments teach, ask and demand. Every answer is computed from the run's events.

mod code;
mod course;
mod effect;
mod exercise;
mod explanation;
mod figures;
mod gallery;
mod glossary;
mod goal;
mod grade;
mod notes;
mod prose;
mod question;
pub mod snapshot;

pub use course::{COURSE_INDEX, Course, CourseIndex};
pub use effect::Quiz;
pub use exercise::exercise_of;
pub use figures::RunFigures;
pub use gallery::{Lesson, Track, Version, lessons, new_program, opening_lesson};
pub use glossary::{GLOSSARY, Term};
pub use goal::Goal;
pub use grade::Grade;
pub use notes::{Notes, Prediction, Sight};
pub use prose::{Piece, pieces, quoted_names};
pub use question::{Answer, Choice, PredictionKind, Question};

/// The known word that is the fewest edits from `word`, however many that is.
fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    crate::model::nearest(word, known).unwrap_or_default().1
}
