//! An answer as one file: the learner's own text, and a last line that carries the rest of the draft.

use super::{Draft, Link, LinkError};

/// It is a comment in every language, so the file still runs anywhere.
const STAMP: &str = "//@ answers ";

impl Draft {
    /// The main text, stamped with its exercise, settings, predictions and other files.
    pub fn stamped(&self) -> Result<String, LinkError> {
        let rest = Link::of(Draft { text: String::new(), ..self.clone() }).encode()?;
        Ok(format!("{}\n{STAMP}{rest}\n", self.text))
    }

    /// A file's draft, whole again if the file has a stamp.
    pub fn of_file(text: &str) -> Result<Draft, LinkError> {
        let draft = Draft::of(text);
        let Some((before, stamped)) = draft.text.rsplit_once(&format!("\n{STAMP}")) else { return Ok(draft) };
        let (stamp, after) = stamped.split_once('\n').unwrap_or((stamped, ""));
        Ok(Draft { text: [before, after].concat(), ..Link::decode(stamp.trim())?.draft() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamped_file_gives_its_draft_back_even_after_an_edit_on_windows() {
        let answer = Draft {
            original: Some("//! Sum\nwork()\n".into()),
            settings: [("cleanup".into(), "none".into())].into(),
            predictions: [(2, "Yes".into())].into(),
            ..Draft::of("print(1)\n")
        };
        let file = answer.stamped().unwrap();
        assert_eq!(Draft::of_file(&file), Ok(answer.clone()));
        let edited = Draft::of_file(&format!("{file}print(2)\n").replace('\n', "\r\n")).unwrap();
        assert_eq!((&*edited.text, edited.original), ("print(1)\nprint(2)\n", answer.original));
        assert_eq!(Draft::of_file(&file[..file.len() - 9]), Err(LinkError::Damaged));
    }
}
