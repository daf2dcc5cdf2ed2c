//! A program, its settings, its resolved targets and a step, packed into a URL's fragment.

use super::{Draft, MOST_BYTES, Overrides, Predictions};
use crate::cpp::{Program, SourceFile};
use crate::log::Step;
use crate::model::{Provenance, Target, TargetKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::IntoEnumIterator;

const PREFIX: &str = "v1.";
/// Only for what version 1 cannot hold, so that an earlier release still opens all that it can.
const SECOND_PREFIX: &str = "v2.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub text: String,
    pub settings: Overrides,
    /// One for each device, so that the run is the same on the reader's adapter.
    pub targets: Vec<Target>,
    pub step: Step,
    /// The name of a C++ program's main file, if it has one.
    pub file_name: Option<String>,
    /// Its other files.
    pub others: Vec<SourceFile>,
    /// Whether it is run on the `dry` back end.
    pub is_dry: bool,
    /// The exercise before the learner's edits.
    pub original: Option<String>,
    pub predictions: Predictions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error(
        "This link is cut off or damaged. Mail and chat often shorten long links: ask for it again, or for the file."
    )]
    Damaged,
    #[error("This link was made by a newer Dagscope. Reload the page to update, and open it again.")]
    Newer,
    #[error("A link may hold at most 8 MiB, and this one holds more.")]
    TooLarge,
}

/// Spelled out by name, so that it does not change when the runtime's own types do.
#[derive(Serialize, Deserialize)]
struct Contents {
    text: String,
    settings: Overrides,
    targets: Vec<Attributes>,
    step: Step,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file_name: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<SourceFile>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_dry: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    original: Option<String>,
    #[serde(default, skip_serializing_if = "Predictions::is_empty")]
    predictions: Predictions,
}

type Attributes = BTreeMap<String, (u64, Provenance)>;

impl Link {
    /// At the start of its run.
    pub fn of(Draft { text, settings, original, file_name, others, predictions, .. }: Draft) -> Link {
        Link { text, settings, original, file_name, others, predictions, ..Link::default() }
    }

    pub fn draft(&self) -> Draft {
        let Link { text, settings, original, file_name, others, predictions, .. } = self.clone();
        let others = others.into_iter().map(|file| SourceFile::new(file.name, &file.text)).collect();
        Draft { settings, original, file_name, others, predictions, ..Draft::of(&text) }
    }

    /// The fragment, without its `#`.
    pub fn encode(&self) -> Result<String, LinkError> {
        let Link { text, settings, targets, step, file_name, others, is_dry, original, predictions } = self.clone();
        let is_cpp = Program::in_editor(file_name.as_deref(), &text, &others).is_some();
        let prefix = if is_cpp || original.is_some() || !predictions.is_empty() { SECOND_PREFIX } else { PREFIX };
        let (targets, file_name) = (targets.iter().map(attributes).collect(), file_name.filter(|_| is_cpp));
        let contents = Contents { text, settings, targets, step, file_name, others, is_dry, original, predictions };
        let json = serde_json::to_vec(&contents).expect("a link is plain data");
        if json.len() > MOST_BYTES {
            return Err(LinkError::TooLarge);
        }
        Ok(prefix.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 6)))
    }

    /// Whether a fragment is meant as a link, however little of it is left, and not as an anchor in the page.
    pub fn is_meant(fragment: &str) -> bool {
        fragment.strip_prefix('v').is_some_and(|rest| rest.chars().next().is_none_or(|next| next.is_ascii_digit()))
    }

    pub fn decode(fragment: &str) -> Result<Link, LinkError> {
        let Some(payload) = fragment.strip_prefix(PREFIX).or(fragment.strip_prefix(SECOND_PREFIX)) else {
            let version = fragment.split_once('.').and_then(|(head, _)| head.strip_prefix('v')?.parse::<u32>().ok());
            return Err(if version > Some(2) { LinkError::Newer } else { LinkError::Damaged });
        };
        let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| LinkError::Damaged)?;
        let json = decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        })?;
        let Contents { text, settings, targets, step, file_name, others, is_dry, original, predictions } =
            serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
        let targets = targets.iter().map(target).collect::<Result<_, _>>()?;
        Ok(Link { text, settings, targets, step, file_name, others, is_dry, original, predictions })
    }
}

fn attributes(target: &Target) -> Attributes {
    TargetKey::iter().map(|key| (key.to_string(), (target.get(key), target.provenance(key)))).collect()
}

fn target(attributes: &Attributes) -> Result<Target, LinkError> {
    let mut target = Target::default();
    for (key, &(value, provenance)) in attributes {
        let key = key.parse().ok().filter(|_| value > 0).ok_or(LinkError::Damaged)?;
        match provenance {
            Provenance::Declared => target.declare(key, value),
            Provenance::Assumed if value == target.get(key) => {}
            Provenance::Assumed | Provenance::Queried => target.adopt(key, value),
        }
    }
    Ok(target)
}

#[cfg(test)]
mod tests {
    use super::*;
    use oorandom::Rand32;

    fn sample() -> Link {
        let mut target = Target::default();
        target.adopt(TargetKey::LocalMemSize, 32_768);
        target.declare(TargetKey::MaxWorkGroupSize, 64);
        let settings = [("cleanup".into(), "none".into())].into();
        Link { text: "//! Café\nprint(\"<b>\")\n".into(), settings, targets: vec![target], step: 7, ..Link::default() }
    }

    fn packed(contents: &[u8]) -> String {
        PREFIX.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(contents, 1))
    }

    #[test]
    fn version_1_still_opens() {
        assert_eq!(Link::decode(include_str!("fixtures/link-v1.txt").trim()), Ok(sample()));
        assert_eq!(Link::decode(&sample().encode().unwrap()), Ok(sample()));
    }

    #[test]
    fn version_2_holds_cpp() {
        let (file_name, others) = (Some("sum.cu".into()), vec![SourceFile::new("a.h", "int n;\n")]);
        let link =
            Link { text: "#include \"a.h\"\n".into(), step: 3, file_name, others, is_dry: true, ..Link::default() };
        let link = Link { original: Some("int m;\n".into()), predictions: [(4, "yes".into())].into(), ..link };
        assert_eq!(Link::decode(include_str!("fixtures/link-v2.txt").trim()).as_ref(), Ok(&link));
        assert!(link.encode().unwrap().starts_with("v2.") && sample().encode().unwrap().starts_with("v1."));
        assert_eq!(Link::decode(&link.encode().unwrap()), Ok(link));
    }

    #[test]
    fn a_link_cut_off_anywhere_is_named_as_such() {
        let fragment = sample().encode().unwrap();
        for length in 1..fragment.len() {
            assert!(Link::is_meant(&fragment[..length]));
            assert_eq!(Link::decode(&fragment[..length]), Err(LinkError::Damaged), "cut at {length}");
        }
    }

    #[test]
    fn a_later_version_is_told_from_damage() {
        assert_eq!(Link::decode("v3.AAAA"), Err(LinkError::Newer));
        assert!(!Link::is_meant("view"));
    }

    #[test]
    fn the_limit_holds_in_both_directions() {
        assert_eq!(Link::decode(&packed(&vec![b' '; MOST_BYTES + 1])), Err(LinkError::TooLarge));
        assert_eq!(Link { text: " ".repeat(MOST_BYTES), ..Link::default() }.encode(), Err(LinkError::TooLarge));
    }

    /// Damage to the fragment tries the unpacking; damage beneath the checksum tries what reads the contents.
    #[test]
    fn fuzzed_links_are_refused_or_are_sound() {
        let fragment = sample().encode().unwrap();
        let zlib = URL_SAFE_NO_PAD.decode(&fragment[PREFIX.len()..]).unwrap();
        let json = decompress_to_vec_zlib_with_limit(&zlib, MOST_BYTES).unwrap();
        let mut random = Rand32::new(1);
        let mut damaged = |bytes: &[u8]| {
            let mut bytes = bytes.to_vec();
            for _ in 0..random.rand_range(1..4) {
                let at = random.rand_range(0..bytes.len() as u32) as usize;
                let alphabet = b"09-_e.\"\\[]{},:Az%\xff";
                let byte = alphabet[random.rand_range(0..alphabet.len() as u32) as usize];
                match random.rand_range(0..3) {
                    0 => bytes[at] = byte,
                    1 => bytes.insert(at, byte),
                    _ => drop(bytes.remove(at)),
                }
            }
            bytes
        };
        let mut opened = 0;
        for _ in 0..2_000 {
            if let Ok(link) = Link::decode(&String::from_utf8_lossy(&damaged(fragment.as_bytes()))) {
                assert_eq!(link, sample());
            }
            if let Ok(link) = Link::decode(&packed(&damaged(&json))) {
                assert!(link.targets.iter().flat_map(Target::values).all(|value| value > 0));
                opened += 1;
            }
        }
        assert!(opened > 0, "some damage leaves valid contents");
    }
}
