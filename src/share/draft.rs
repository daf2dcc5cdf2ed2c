//! A program as the browser's storage keeps it.

use super::Overrides;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub settings: Overrides,
    /// The exercise before the learner's edits, for goals that compare with it.
    pub original: Option<String>,
    /// The file that it came from, and is saved as.
    pub file_name: Option<String>,
    /// Since the Unix epoch.
    pub saved_ms: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "version")]
enum Stored<D> {
    #[serde(rename = "1")]
    One(D),
}

impl Draft {
    pub fn encode(&self) -> String {
        serde_json::to_string(&Stored::One(self)).expect("a draft is plain data")
    }

    /// What cannot be read as a draft becomes the text of one, so that its owner can still rescue the program.
    pub fn decode(stored: &str) -> Draft {
        match serde_json::from_str(stored) {
            Ok(Stored::One(draft)) => draft,
            Err(_) => Draft { text: stored.into(), ..Draft::default() },
        }
    }
}
