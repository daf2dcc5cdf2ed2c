//! Tells C++ from `.dag`, and CUDA, HIP and SYCL from each other.

use super::SourceFile;
use super::scan::{code, includes, words};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumIter)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Language {
    Cuda,
    Hip,
    Sycl,
}

/// What a file is for, by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// It is compiled.
    Source,
    Header,
    /// It may be included, or read by the running program.
    Other,
}

impl FileRole {
    pub fn of(name: &str) -> FileRole {
        match extension(name).as_str() {
            "cu" | "hip" | "cpp" | "cc" | "cxx" | "c++" | "c" => FileRole::Source,
            "h" | "hpp" | "hh" | "hxx" | "cuh" | "inl" | "inc" | "tpp" => FileRole::Header,
            _ => FileRole::Other,
        }
    }
}

pub(super) fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

/// Whether a text that has no file name is C++, and not `.dag`.
pub fn is_cpp(text: &str) -> bool {
    let code = code(text);
    let mut previous = "";
    let is_telling =
        |(_, word)| matches!((std::mem::replace(&mut previous, word), word), ("int", "main") | (_, "__global__"));
    !includes(text).is_empty() || words(&code).any(is_telling)
}

/// Whether a line begins as no C++ does.
pub(super) fn is_dag(text: &str) -> bool {
    code(text).lines().any(|line| ["let ", "kernel ", "device ", "print("].iter().any(|start| line.starts_with(start)))
}

impl Language {
    /// The surest sign in any of the files decides. None if they are plain C++.
    pub fn of<'a>(files: impl Iterator<Item = &'a SourceFile> + Clone) -> Option<Language> {
        let by_extension = files.clone().find_map(|file| match extension(&file.name).as_str() {
            "cu" => Some(Language::Cuda),
            "hip" => Some(Language::Hip),
            _ => None,
        });
        let by_header = || {
            let named = files.clone().flat_map(|file| includes(&file.text));
            // A portable program includes CUDA's header only where it is not compiled as HIP.
            named.filter_map(|include| Language::of_header(&include.path)).min_by_key(|&found| found == Language::Cuda)
        };
        let by_keyword = || files.clone().find_map(|file| Language::of_words(&file.text));
        let mentions = |word: &str| files.clone().any(|file| code(&file.text).contains(word));
        let is_cuda = || mentions("cudaMalloc") || mentions("cuda_runtime");
        // The tools that convert CUDA may keep the extension `.cu`, and CUDA may be pasted over HIP.
        let is_converted = |language| match language {
            Language::Cuda => by_header().is_some() && !is_cuda(),
            _ => is_cuda() && !mentions("hip"),
        };
        by_extension.filter(|&language| !is_converted(language)).or_else(by_header).or_else(by_keyword)
    }

    fn of_header(path: &str) -> Option<Language> {
        match path {
            "cuda.h"
            | "cuda_runtime.h"
            | "cuda_runtime_api.h"
            | "cuda_fp16.h"
            | "cuda_bf16.h"
            | "cuComplex.h"
            | "helper_cuda.h"
            | "cooperative_groups.h" => Some(Language::Cuda),
            "CL/sycl.hpp" => Some(Language::Sycl),
            _ if path.starts_with("sycl/") => Some(Language::Sycl),
            _ => path.starts_with("hip/").then_some(Language::Hip),
        }
    }

    fn of_words(text: &str) -> Option<Language> {
        let by_call = words(&code(text)).find_map(|(_, word)| match word {
            "cudaMalloc" | "cudaMallocManaged" | "cudaGetDeviceCount" | "cudaGetDeviceProperties" => {
                Some(Language::Cuda)
            }
            "hipMalloc" | "hipMallocManaged" | "hipGetDeviceCount" | "hipGetDeviceProperties" => Some(Language::Hip),
            _ => None,
        });
        by_call.or_else(|| has_device_code(text).then_some(Language::Cuda))
    }

    /// The usual extension of its sources.
    pub fn extension(self) -> &'static str {
        match self {
            Language::Cuda => "cu",
            Language::Hip => "hip",
            Language::Sycl => "cpp",
        }
    }
}

/// Whether the text defines anything that lives on a CUDA or HIP device.
pub(super) fn has_device_code(text: &str) -> bool {
    words(&code(text)).any(|(_, word)| matches!(word, "__global__" | "__device__" | "__constant__" | "__managed__"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn language(name: &str, text: &str) -> Option<Language> {
        Language::of([SourceFile::new(name, text)].iter())
    }

    #[test]
    fn the_extension_decides_and_then_the_header_and_then_a_kernel() {
        assert_eq!(language("a.CU", ""), Some(Language::Cuda));
        assert_eq!(language("a.hip", "#include <cuda.h>"), Some(Language::Hip));
        assert_eq!(language("a.cu", "#include <hip/hip_runtime.h>"), Some(Language::Hip));
        assert_eq!(language("a.cpp", " # include \"hip/hip_runtime.h\"\n__global__ void k();"), Some(Language::Hip));
        assert_eq!(language("a.cu", "#include <hip/hip_runtime.h>\n#include <cuda_runtime.h>"), Some(Language::Cuda));
        assert_eq!(language("a.hip", "int main() { cudaMalloc(0, 0); }"), Some(Language::Cuda));
        assert_eq!(language("a.cc", "#include<CL/sycl.hpp>"), Some(Language::Sycl));
        assert_eq!(language("a.cxx", "__global__ void k();"), Some(Language::Cuda));
        assert_eq!(language("a.cpp", "// __global__\n/*\n#include <sycl/sycl.hpp>\n*/ int main() {}"), None);
    }

    #[test]
    fn pasted_text_is_cpp_only_by_its_code() {
        for text in ["#include <cstdio>", "int\nmain() {}", "\u{feff}#include <a>\r\n", "__global__ void k() {}"] {
            assert!(is_cpp(text), "{text}");
        }
        for text in ["", "// like int main() or __global__\nprint(1)", "print(\"int main\")", "fn main() {}"] {
            assert!(!is_cpp(text), "{text}");
        }
    }
}
