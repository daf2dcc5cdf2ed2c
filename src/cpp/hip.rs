//! A CUDA program in HIP's spelling, so that a lesson needs only one text for both.

use super::includes;
use super::scan::is_in_word;

const HEADER: &str = "#include <hip/hip_runtime.h>";

/// The names that differ by more than their first letters.
const RENAMED: [(&str, &str); 11] = [
    ("cudaMallocHost", "hipHostMalloc"),
    ("cudaHostAlloc", "hipHostMalloc"),
    ("cudaFreeHost", "hipHostFree"),
    ("cudaHostAllocDefault", "hipHostMallocDefault"),
    ("cudaHostAllocMapped", "hipHostMallocMapped"),
    ("cudaHostAllocPortable", "hipHostMallocPortable"),
    ("cudaDeviceProp", "hipDeviceProp_t"),
    ("cudaErrorMemoryAllocation", "hipErrorOutOfMemory"),
    ("nvtxRangePushA", "roctxRangePushA"),
    ("nvtxRangePop", "roctxRangePop"),
    ("CUDART_CB", ""),
];

const HEADERS: [(&str, &str); 4] = [
    ("cuda_runtime.h", "hip/hip_runtime.h"),
    ("cuda_fp16.h", "hip/hip_fp16.h"),
    ("cooperative_groups.h", "hip/hip_cooperative_groups.h"),
    ("nvtx3/nvToolsExt.h", "roctracer/roctx.h"),
];

/// Calls are renamed in comments too, and all other words stay.
pub fn as_hip(cuda: &str) -> String {
    let text =
        HEADERS.iter().fold(cuda.to_owned(), |text, (from, to)| text.replace(&format!("<{from}>"), &format!("<{to}>")));
    let mut text: String = text.split_inclusive(|letter| !is_in_word(letter)).map(rename).collect();
    if !text.contains(HEADER) {
        let first_include = includes(&text).first().map_or(0, |include| include.span.start);
        text.insert_str(text[..first_include].rfind('\n').map_or(0, |end| end + 1), &format!("{HEADER}\n"));
    }
    text
}

/// `piece` is a word and the letter after it.
fn rename(piece: &str) -> String {
    let (word, after) = piece.split_at(piece.find(|letter| !is_in_word(letter)).unwrap_or(piece.len()));
    match (RENAMED.iter().find(|(name, _)| *name == word), word.strip_prefix("cuda")) {
        (Some((_, name)), _) => format!("{name}{after}"),
        (None, Some(rest)) if rest.starts_with(char::is_uppercase) => format!("hip{rest}{after}"),
        _ => piece.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_renamed_and_the_header_is_added_after_the_introduction() {
        let cuda = "//! CUDA's `cudaFree`\n#include <cstdio>\ncudaMallocHost(&barracudaX, cudaDeviceProp{});";
        let hip = "//! CUDA's `hipFree`\n#include <hip/hip_runtime.h>\n#include <cstdio>\n\
            hipHostMalloc(&barracudaX, hipDeviceProp_t{});";
        assert_eq!(as_hip(cuda), hip);
        assert_eq!(as_hip("#include <cuda_runtime.h>\n"), "#include <hip/hip_runtime.h>\n");
    }
}
