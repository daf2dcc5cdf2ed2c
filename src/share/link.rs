//! A program, its settings, its resolved targets and a step, packed into a URL's fragment.

use super::{MOST_BYTES, Overrides};
use crate::log::Step;
use crate::model::{Provenance, Target, TargetKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::IntoEnumIterator;

const PREFIX: &str = "v1.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub text: String,
    pub settings: Overrides,
    /// One for each device, so that the run is the same on the reader's adapter.
    pub targets: Vec<Target>,
    pub step: Step,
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
}

type Attributes = BTreeMap<String, (u64, Provenance)>;

impl Link {
    /// The fragment, without its `#`.
    pub fn encode(&self) -> Result<String, LinkError> {
        let Link { text, settings, targets, step } = self.clone();
        let contents = Contents { text, settings, targets: targets.iter().map(attributes).collect(), step };
        let json = serde_json::to_vec(&contents).expect("a link is plain data");
        if json.len() > MOST_BYTES {
            return Err(LinkError::TooLarge);
        }
        Ok(PREFIX.to_owned() + &URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 6)))
    }

    /// Whether a fragment is meant as a link, however little of it is left, and not as an anchor in the page.
    pub fn is_meant(fragment: &str) -> bool {
        fragment.strip_prefix('v').is_some_and(|rest| rest.chars().next().is_none_or(|next| next.is_ascii_digit()))
    }

    pub fn decode(fragment: &str) -> Result<Link, LinkError> {
        let Some(payload) = fragment.strip_prefix(PREFIX) else {
            let version = fragment.split_once('.').and_then(|(head, _)| head.strip_prefix('v')?.parse::<u32>().ok());
            return Err(if version > Some(1) { LinkError::Newer } else { LinkError::Damaged });
        };
        let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| LinkError::Damaged)?;
        let json = decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        })?;
        let Contents { text, settings, targets, step } =
            serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
        Ok(Link { text, settings, targets: targets.iter().map(target).collect::<Result<_, _>>()?, step })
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
        Link { text: "//! Café\nprint(\"<b>\")\n".into(), settings, targets: vec![target], step: 7 }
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
    fn a_link_cut_off_anywhere_is_named_as_such() {
        let fragment = sample().encode().unwrap();
        for length in 1..fragment.len() {
            assert!(Link::is_meant(&fragment[..length]));
            assert_eq!(Link::decode(&fragment[..length]), Err(LinkError::Damaged), "cut at {length}");
        }
    }

    #[test]
    fn a_later_version_is_told_from_damage() {
        assert_eq!(Link::decode("v2.AAAA"), Err(LinkError::Newer));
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
