//! Every flag that Clang and LLD are given.

use super::Language;

/// How one file is compiled. CUDA and HIP take two passes, as they do with their own compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pass {
    C,
    /// SYCL too.
    Cpp,
    GpuHost,
    GpuDevice,
}

const CLANG: &str = "clang -cc1 -triple wasm32-unknown-wasip1 -target-cpu generic -mrelocation-model static \
    -fgnuc-version=4.2.1 -debug-info-kind=constructor -dwarf-version=4 -fdebug-compilation-dir=/ \
    -disable-free -disable-llvm-verifier -discard-value-names -fno-temp-file -fno-pch-timestamp \
    -fno-caret-diagnostics -fno-diagnostics-show-option -fno-diagnostics-fixit-info -ferror-limit 20 \
    -ftemplate-backtrace-limit=0 -fmacro-backtrace-limit=0 -fmacro-prefix-map=/program/=";

/// The C library emulates these parts of POSIX, if asked.
const POSIX: &str = "-D_GNU_SOURCE -D_WASI_EMULATED_PROCESS_CLOCKS -D_WASI_EMULATED_SIGNAL -D_WASI_EMULATED_GETPID -D_WASI_EMULATED_MMAN";

/// The depths are what a browser's stack has room for. Courses still use much that C++17 and C++20 removed.
const CPP: &str = "-std=c++20 -mconstructor-aliases -fsized-deallocation -ftemplate-depth=256 -fconstexpr-depth=256 \
    -fcxx-exceptions -fexceptions -mllvm -enable-emscripten-cxx-exceptions \
    -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES \
    -D_LIBCPP_DISABLE_DEPRECATION_WARNINGS -D_LIBCPP_ENABLE_CXX17_REMOVED_RANDOM_SHUFFLE \
    -D_LIBCPP_ENABLE_CXX17_REMOVED_BINDERS -D_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION \
    -D_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS -internal-isystem /usr/include/c++/v1";

const SYSTEM_HEADERS: &str = "-internal-isystem /usr/include -internal-isystem /usr/include/wasm32-wasip1";

/// CUDA is compiled as HIP, whose launches need no vendor's tools. Both sides have the same types and sizes.
const GPU: &str = "-x hip -aux-triple wasm32-unknown-wasip1 -fhip-new-launch-api -fgpu-rdc";

/// The optimiser must not remove a mistake before it is found, nor a caller from the stack.
const HOST: &str = "-fvisibility=hidden -fno-delete-null-pointer-checks -fno-finite-loops \
    -fno-optimize-sibling-calls -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -relaxed-aliasing";

/// Without this, Clang makes atomics and `thread_local` variables plain, and lets two threads both make a static one.
/// It needs precompiled headers of its own.
pub(super) const THREADS: &str = "-target-feature +atomics";

/// Like statements of two branches would otherwise become one, on the line of either.
pub(super) const KEEP_LINES: &str = "-mllvm -simplifycfg-sink-common=false -mllvm -simplifycfg-hoist-common=false";

/// Two local arrays would otherwise share a place, and the debug information may give both the name of one.
pub(super) const KEEP_LOCALS_APART: &str = "-mllvm -no-stack-coloring";

/// Kernels and device variables are visible, so that the linker exports them. `volatile` shows as atomic accesses. The
/// thread sanitiser adds no code here, but keeps the optimiser from inventing loads, which would look like races.
/// Under nvcc, a device function that lacks its `return` just ends.
const DEVICE: &str = "-O2 -fvisibility=default -fcuda-is-device -fignore-exceptions -debug-info-kind=standalone \
    -fno-finite-loops -fno-strict-return -fms-volatile -target-feature +atomics -fsanitize=thread \
    -mllvm -tsan-instrument-memory-accesses=0 -mllvm -tsan-instrument-func-entry-exit=0 \
    -mllvm -tsan-instrument-atomics=0 -mllvm -tsan-instrument-memintrinsics=0";

/// What nvcc, hipcc and icpx let pass without a word.
pub(super) const LENIENCE: &str = "-Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal \
    -Wno-vla-extension -Wno-deprecated-volatile -Wno-unknown-pragmas -Wno-ignored-pragmas \
    -Wno-pass-failed -Wno-deprecated-enum-enum-conversion -Wno-deprecated-enum-float-conversion \
    -Wno-deprecated-this-capture -Wno-ambiguous-reversed-operator -Wno-missing-template-arg-list-after-template-kw \
    -Wno-c99-designator -Wno-pragma-once-outside-header -Wno-non-pod-varargs -Wno-cuda-compat";

pub(super) const OWN_HEADERS: &str = "-isystem /dagscope/include";

pub(super) const PRECOMPILE: &str = "-emit-pch -fpch-instantiate-templates";

/// An undefined function becomes an import, which `symbols.rs` then judges.
pub(super) const LINKER: &str = "wasm-ld --import-memory --max-memory=4294967296 --import-undefined --no-demangle \
    --error-limit=0 --export-table --growable-table --no-stack-first \
    -z stack-size=65536 --export=__global_base --export=__heap_base --export=__data_end --export=__stack_pointer";

/// The tables of the memory checks lie below the program's data, so a null pointer is caught at any likely offset.
pub(super) const HOST_MODULE: &str = "--global-base=285212672 --export=errno --export=__THREW__ --export=__threwValue \
    /usr/lib/wasm32-wasip1/crt1-command.o";

/// `threadIdx`, its kin and `extern __shared__` arrays stay undefined, and the relocations say where they are used.
/// The linker cannot describe merged segments that hold a template's data.
pub(super) const DEVICE_MODULE: &str =
    "--no-entry --export-dynamic --allow-undefined --emit-relocs --no-merge-data-segments";

pub(super) const SYSTEM_LIBRARIES: &str = "-L/usr/lib/wasm32-wasip1 -lc++ -lc++abi -lc-printscan-long-double -lc \
    -lwasi-emulated-process-clocks -lwasi-emulated-signal -lwasi-emulated-getpid -lwasi-emulated-mman \
    /usr/lib/wasm32-unknown-wasip1/libclang_rt.builtins.a";

/// Parsing these takes ten times as long as all the rest of a usual program, so they are precompiled together.
pub(super) const STANDARD_HEADERS: &str = "cassert cctype cfloat climits cmath cstdint cstdio cstdlib cstring ctime \
    algorithm array chrono exception fstream functional iomanip iostream limits memory mutex numeric optional random \
    span sstream stdexcept string thread tuple type_traits utility vector";

impl Pass {
    /// The command, with all that a precompiled header and its user must agree on.
    pub(super) fn command(self) -> String {
        let particular = match self {
            Pass::C => format!("-x c -O1 {HOST}"),
            // SYCL's kernels are compiled in this pass.
            Pass::Cpp => format!("{CPP} -x c++ -O2 {HOST}"),
            Pass::GpuHost => format!("{CPP} {GPU} -O1 {HOST}"),
            Pass::GpuDevice => format!("{CPP} {GPU} {DEVICE}"),
        };
        format!("{CLANG} {POSIX} {particular} {SYSTEM_HEADERS}")
    }
}

/// The macros that the language's own compiler defines.
pub(super) fn macros(language: Language) -> &'static str {
    match language {
        Language::Cuda => {
            "#undef __HIP__\n#undef __HIPCC__\n#define __CUDACC__ 1\n#define __NVCC__ 1\n\
            #define __CUDACC_VER_MAJOR__ 13\n#define __CUDACC_VER_MINOR__ 0\n\
            #ifdef __HIP_DEVICE_COMPILE__\n#define __CUDA_ARCH__ 900\n#endif\n"
        }
        Language::Hip => "#define __HIP_PLATFORM_AMD__ 1\n",
        Language::Sycl => "#define SYCL_LANGUAGE_VERSION 202012L\n",
    }
}

/// It is precompiled, and included before the program's first line, as nvcc does with its own.
pub(super) fn main_header(language: Language) -> &'static str {
    match language {
        Language::Cuda => "cuda_runtime.h",
        Language::Hip => "hip/hip_runtime.h",
        Language::Sycl => "sycl/sycl.hpp",
    }
}

/// Whether a macro changes what Dagscope's own headers say, and so must be defined before them.
pub(super) fn is_read_by_headers(define: &str) -> bool {
    define.contains("PER_THREAD_DEFAULT_STREAM") || define.starts_with("NDEBUG")
}
