//! The options of PyTorch's caching allocator, and the segments that it holds.

use super::{MIB, QueueId};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// PyTorch keeps a number of divisions for each power of two from 1 MiB to 32 GiB.
const INTERVALS: usize = 16;
const LARGE_SEGMENT: u64 = 20 * MIB;

/// Blocks are never shared between pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pool {
    pub stream: Option<QueueId>,
    /// Counts from 1 for the pools that CUDA graphs keep to themselves; 0 for the common one.
    pub private: u32,
    /// Whether it serves requests of up to 1 MiB.
    pub small: bool,
    /// Whether it is one range of addresses, in which pages are mapped as they are needed.
    pub expandable: bool,
}

/// Memory that the allocator has from the driver. In an expandable pool, it is a run of pages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub addresses: Range<u64>,
    pub pool: Pool,
}

impl Segment {
    pub fn bytes(&self) -> u64 {
        self.addresses.end.saturating_sub(self.addresses.start)
    }
}

/// It displays in the syntax of `PYTORCH_CUDA_ALLOC_CONF`, as nothing for the defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CacheOptions {
    pub expandable_segments: bool,
    /// A cached block of this size or more is never split.
    pub max_split_size: Option<u64>,
    /// How much larger than its request such a block may be.
    pub max_non_split_rounding: u64,
    /// The segment for a request of 1 to 10 MiB, and the page of a large expandable pool.
    pub large_segment_size: u64,
    /// Into how many sizes the span between two powers of two is divided; 0 for none.
    pub roundup_divisions: [u32; INTERVALS],
}

impl Default for CacheOptions {
    fn default() -> Self {
        CacheOptions {
            expandable_segments: false,
            max_split_size: None,
            max_non_split_rounding: LARGE_SEGMENT,
            large_segment_size: LARGE_SEGMENT,
            roundup_divisions: [0; INTERVALS],
        }
    }
}

impl CacheOptions {
    /// The least `max_split_size_mb` that PyTorch takes.
    pub const LEAST_SPLIT_MIB: u64 = LARGE_SEGMENT / MIB;

    /// The divisions for a request of this size.
    pub fn divisions(&self, bytes: u64) -> u32 {
        self.roundup_divisions[interval(bytes / MIB)]
    }

    /// Reads the value of `PYTORCH_CUDA_ALLOC_CONF`. It also gives the options that are valid but change nothing here.
    pub fn parse(text: &str) -> Result<(CacheOptions, Vec<String>), String> {
        // A whole line of a shell script may have been pasted.
        let text = text.split_once("ALLOC_CONF=").map_or(text, |(_, value)| value);
        let text: String =
            text.chars().filter(|&letter| !letter.is_whitespace() && !"\"'“”‘’".contains(letter)).collect();
        let (mut options, mut ignored, mut rounding) = (CacheOptions::default(), Vec::new(), None);
        let mut in_list = false;
        let ends_option = |letter| {
            in_list = letter == '[' || (in_list && letter != ']');
            letter == ',' && !in_list
        };
        for option in text.split(ends_option).filter(|option| !option.is_empty()) {
            let (key, value) =
                option.split_once(':').ok_or_else(|| format!("`{option}` is not of the form NAME:VALUE"))?;
            match key {
                "expandable_segments" => options.expandable_segments = flag(key, value)?,
                "max_split_size_mb" => options.max_split_size = Some(megabytes(key, value, Self::LEAST_SPLIT_MIB)?),
                "max_non_split_rounding_mb" => rounding = Some(megabytes(key, value, Self::LEAST_SPLIT_MIB)?),
                "large_segment_size_mb" => options.large_segment_size = megabytes(key, value, 11)?,
                "roundup_power2_divisions" => options.roundup_divisions = divisions(value)?,
                "backend" if value == "native" => {}
                "backend" => return Err(format!("`backend:{value}` is not modelled; only `native` is")),
                _ if IGNORED.contains(&key) || key.starts_with("pinned_") => ignored.push(key.to_owned()),
                _ => return Err(format!("there is no option `{key}`; give {MODELLED}")),
            }
        }
        options.max_non_split_rounding = rounding.unwrap_or(options.large_segment_size);
        Ok((options, ignored))
    }
}

const MODELLED: &str = "`expandable_segments`, `max_split_size_mb`, `roundup_power2_divisions`, \
    `max_non_split_rounding_mb` or `large_segment_size_mb`";
const IGNORED: [&str; 5] = [
    "garbage_collection_threshold",
    "per_process_memory_fraction",
    "graph_capture_record_stream_reuse",
    "release_lock_on_cudamalloc",
    "release_lock_on_hipmalloc",
];

fn interval(mebibytes: u64) -> usize {
    (mebibytes.checked_ilog2().unwrap_or(0) as usize).min(INTERVALS - 1)
}

fn flag(key: &str, value: &str) -> Result<bool, String> {
    match value {
        "True" => Ok(true),
        "False" => Ok(false),
        _ => Err(format!("`{key}` cannot be `{value}`; PyTorch takes only `True` or `False`")),
    }
}

fn megabytes(key: &str, value: &str, least: u64) -> Result<u64, String> {
    let number = value.parse::<u32>().ok().map(u64::from).filter(|&number| number >= least);
    number.map(|number| number * MIB).ok_or_else(|| format!("`{key}` cannot be `{value}`; give {least} or more"))
}

/// One number for all sizes, or a list such as `[256:1,512:2,>:4]`, whose first entry also holds for smaller sizes.
fn divisions(value: &str) -> Result<[u32; INTERVALS], String> {
    let power = |text: &str| {
        let number = text.parse::<u32>().ok().filter(|&number| number == 0 || number.is_power_of_two());
        number.ok_or_else(|| format!("`roundup_power2_divisions` takes powers of two, and `{text}` is none"))
    };
    let Some(list) = value.strip_prefix('[') else { return Ok([power(value)?; INTERVALS]) };
    let list = list.strip_suffix(']').ok_or("the list of `roundup_power2_divisions` lacks its `]`")?;
    let (mut all, mut last) = ([0; INTERVALS], None);
    for entry in list.split(',') {
        let (size, count) =
            entry.split_once(':').ok_or_else(|| format!("`{entry}` is not of the form SIZE:DIVISIONS"))?;
        if size == ">" {
            all[last.unwrap_or(0) + 1..].fill(power(count)?);
        } else {
            let index = interval(power(size)?.into());
            all[if last.is_none() { 0 } else { index }..=index].fill(power(count)?);
            last = Some(index);
        }
    }
    Ok(all)
}

impl fmt::Display for CacheOptions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let size = |key: &str, bytes: u64| format!("{key}:{}", bytes / MIB);
        let all = &self.roundup_divisions;
        let divisions = match all.iter().rposition(|&count| count != all[INTERVALS - 1]) {
            None => all[0].to_string(),
            Some(last) => {
                let listed: Vec<_> = (0..=last).map(|index| format!("{}:{}", 1 << index, all[index])).collect();
                format!("[{},>:{}]", listed.join(","), all[INTERVALS - 1])
            }
        };
        let parts = [
            self.expandable_segments.then(|| "expandable_segments:True".to_owned()),
            (self.large_segment_size != LARGE_SEGMENT).then(|| size("large_segment_size_mb", self.large_segment_size)),
            self.max_split_size.map(|bytes| size("max_split_size_mb", bytes)),
            (self.max_non_split_rounding != self.large_segment_size)
                .then(|| size("max_non_split_rounding_mb", self.max_non_split_rounding)),
            (divisions != "0").then(|| format!("roundup_power2_divisions:{divisions}")),
        ];
        out.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_divisions_means_what_it_does_to_pytorch() {
        // As PyTorch 2.11 reported them for this text.
        let (options, _) =
            CacheOptions::parse("roundup_power2_divisions:[16:8, 64:2, >:4],max_split_size_mb:100").unwrap();
        assert_eq!(options.roundup_divisions, [8, 8, 8, 8, 8, 0, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4]);
        assert_eq!(CacheOptions::parse(&options.to_string()), Ok((options, Vec::new())));
    }

    #[test]
    fn a_pasted_line_is_read_and_a_mistake_is_named() {
        let line = "export PYTORCH_CUDA_ALLOC_CONF=\"expandable_segments:True,garbage_collection_threshold:0.8\"";
        let (options, ignored) = CacheOptions::parse(line).unwrap();
        assert_eq!(options.to_string(), "expandable_segments:True");
        assert_eq!(ignored, ["garbage_collection_threshold"]);
        for (text, cause) in [
            ("expandable_segments:true", "only `True` or `False`"),
            ("max_split_size_mb=32", "NAME:VALUE"),
            ("max_split_size_mb:8", "20 or more"),
            ("roundup_power2_divisions:3", "`3` is none"),
            ("roundup_power2_divisions:[1:2", "lacks its `]`"),
            ("max_split:32", "no option `max_split`"),
        ] {
            assert!(CacheOptions::parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
