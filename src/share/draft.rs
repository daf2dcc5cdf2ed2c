//! A program as the browser's storage keeps it.

use super::{Overrides, Predictions};
use crate::cpp::{Program, SourceFile};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub settings: Overrides,
    /// The exercise before the learner's edits, for goals that compare with it.
    pub original: Option<String>,
    /// The file that it came from, and is saved as.
    pub file_name: Option<String>,
    /// The other files of a C++ program. Version 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<SourceFile>,
    /// Version 1 has none.
    #[serde(default, skip_serializing_if = "Predictions::is_empty")]
    pub predictions: Predictions,
    /// Since the Unix epoch.
    pub saved_ms: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "version")]
enum Stored<D> {
    #[serde(rename = "1")]
    One(D),
    #[serde(rename = "2")]
    Two(D),
}

#[derive(Deserialize)]
struct Any {}

impl Draft {
    /// A new draft, with the text as the editor holds it: no byte-order mark, and every line ended by LF.
    pub fn of(text: &str) -> Draft {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Draft { text, ..Draft::default() }
    }

    /// A new draft of a C++ program. Its flags become comments at the end, so that lines keep their numbers.
    pub fn of_cpp(program: &Program) -> Draft {
        let (main, others) = (program.main(), program.files[1..].to_vec());
        Draft { file_name: Some(main.name.clone()), others, ..Draft::of(&program.text_with_flags()) }
    }

    pub fn cpp(&self) -> Option<Program> {
        Program::in_editor(self.file_name.as_deref(), &self.text, &self.others)
    }

    pub fn has_contents_of(&self, other: &Draft) -> bool {
        *self == Draft { saved_ms: self.saved_ms, ..other.clone() }
    }

    /// Its `//!` title, else its file's name, else its first line.
    pub fn title(&self) -> String {
        let lines = || self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let titled = lines().find_map(|line| line.strip_prefix("//!").map(str::trim).filter(|words| !words.is_empty()));
        let title = titled.or(self.file_name.as_deref()).or_else(|| lines().next()).unwrap_or("Empty program");
        title.chars().take(80).collect()
    }

    pub fn name_to_save_as(&self) -> String {
        let extension = self.cpp().map_or("dag", |program| program.language().extension());
        // A text in another language may have been pasted over the file's own.
        let fits = |name: &String| name.ends_with(".dag") == (extension == "dag");
        self.file_name.clone().filter(fits).unwrap_or_else(|| {
            let title = self.title().to_lowercase();
            let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
            let stem = words.take(6).collect::<Vec<_>>().join("-");
            format!("{}.{extension}", if stem.is_empty() { "program" } else { &stem })
        })
    }

    /// In the oldest version that holds it, which a tab with an earlier release can still read.
    pub fn encode(&self) -> String {
        let stored =
            if self.others.is_empty() && self.predictions.is_empty() { Stored::One(self) } else { Stored::Two(self) };
        serde_json::to_string(&stored).expect("a draft is plain data")
    }

    /// What cannot be read as a draft becomes the text of one, so that its owner can still rescue the program.
    pub fn decode(stored: &str) -> Draft {
        // Each version only adds fields.
        let draft = serde_json::from_str::<Stored<Any>>(stored).and_then(|_| serde_json::from_str(stored));
        draft.unwrap_or_else(|_| Draft { text: stored.into(), ..Draft::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_still_opens() {
        let draft = Draft::decode(include_str!("fixtures/draft-v1.json"));
        let expected = Draft {
            text: "//! Café\nprint(\"<b>\")\n".into(),
            settings: [("cleanup".into(), "none".into())].into(),
            original: Some("print(1)\n".into()),
            file_name: Some("week 3.dag".into()),
            saved_ms: 1_790_000_000_000,
            ..Draft::default()
        };
        assert_eq!(draft, expected);
        assert_eq!(Draft::decode(&draft.encode()), expected);
    }

    #[test]
    fn version_2_holds_several_files() {
        let stored = include_str!("fixtures/draft-v2.json").trim();
        let files = [SourceFile::new("sum.cu", "#include \"lib/é.h\"\n"), SourceFile::new("lib/é.h", "int n;\n")];
        assert_eq!(Draft::decode(stored).cpp().unwrap().files, files);
        assert_eq!(Draft::decode(stored).encode(), stored);
    }

    #[test]
    fn a_draft_of_an_unknown_version_shows_what_it_holds() {
        let stored = r#"{"version":"9","source":"print(1)"}"#;
        assert_eq!(Draft::decode(stored).text, stored);
    }

    #[test]
    fn windows_and_old_mac_files_become_plain_text() {
        assert_eq!(Draft::of("\u{feff}a\r\nb\rc\n").text, "a\nb\nc\n");
    }

    #[test]
    fn the_file_name_is_made_of_the_titles_words() {
        assert_eq!(Draft::of("\n//! One batch, two/../GPUs\n").name_to_save_as(), "one-batch-two-gpus.dag");
        assert_eq!(Draft::of("{}").name_to_save_as(), "program.dag");
        assert_eq!(Draft::of("//! Sum\n__global__ void k() {}").name_to_save_as(), "sum.cu");
        assert_eq!(Draft::of("").title(), "Empty program");
    }
}
