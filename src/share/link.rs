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
