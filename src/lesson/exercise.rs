//! Finds the exercise that a program answers. Its goals come from there, whatever has become of the comments.

use super::{Lesson, Notes};
use crate::cpp::{Language, SourceFile, is_cpp};

fn language_of(text: &str) -> Option<Language> {
    is_cpp(text).then(|| Language::of([&SourceFile::new("", text)].into_iter()).unwrap_or(Language::Cuda))
}

/// The text of the exercise that `text` answers. `carried` is the original that came with it, in its draft, link or
/// file. `known` are the lessons to hand, which are trusted over that; of two with one title the first counts.
pub fn exercise_of<'a>(
    text: &'a str,
    carried: Option<&'a str>,
    known: impl IntoIterator<Item = &'a Lesson>,
) -> &'a str {
    let own = Notes::parse(text);
    // A whole lesson pasted over another is an exercise of its own.
    let is_another =
        |original: &str| own.title.is_some() && !own.goals.is_empty() && own.title != Notes::parse(original).title;
    let claimed = carried.filter(|original| !is_another(original)).unwrap_or(text);
    let Some(title) = Notes::parse(claimed).title else { return claimed };
    let lesson = known.into_iter().find(|lesson| lesson.has_title(&title));
    lesson.map_or(claimed, |lesson| lesson.text_in(language_of(claimed)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lesson::lessons;

    const FIRST: &str = "//! First\n//@ goal no race\nwork()";

    #[test]
    fn a_gutted_answer_still_answers_its_exercise() {
        for answer in ["print(1)", "//! First\nprint(1)", "//! First\n//@ goal no leak\nprint(1)", "//! Mine\nprint(1)"]
        {
            assert_eq!(exercise_of(answer, Some(FIRST), []), FIRST, "{answer}");
        }
    }

    #[test]
    fn a_lesson_pasted_over_another_is_its_own_exercise() {
        let second = "//! Second\n//@ goal no leak\nrest()";
        assert_eq!(exercise_of(second, Some(FIRST), []), second);
    }

    #[test]
    fn a_known_lesson_wins_over_whatever_claims_to_be_it() {
        let lesson = Lesson::named("ranges").unwrap();
        let forged = format!("//! {}\n//@ goal no race\nprint(1)", lesson.title());
        assert_eq!(exercise_of(&forged, None, lessons()), lesson.text);
        assert_eq!(exercise_of("print(1)", Some(&forged), lessons()), lesson.text);
    }
}
