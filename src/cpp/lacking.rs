//! The headers and names of real toolchains that Dagscope lacks, so that each can be called what it is.

use super::Language;

/// A library or feature, how its headers' paths begin, and how its names begin.
const LACKING: &[(&str, &str, &str)] = &[
    ("cuBLAS", "cublas", "cublas CUBLAS_"),
    ("cuFFT", "cufft", "cufft"),
    ("cuRAND", "curand", "curand"),
    ("cuSPARSE", "cusparse", "cusparse"),
    ("cuSOLVER", "cusolver", "cusolver"),
    ("cuDNN", "cudnn", "cudnn"),
    ("CUTLASS", "cutlass/ cute/", ""),
    ("Thrust", "thrust/", "thrust"),
    ("CUB", "cub/", ""),
    ("libcu++", "cuda/", ""),
    ("NCCL", "nccl rccl", "nccl"),
    ("NVSHMEM", "nvshmem", "nvshmem"),
    ("NVRTC", "nvrtc", "nvrtc"),
    ("NVML", "nvml", "nvml"),
    ("NPP", "npp", ""),
    ("the rest of the CUDA samples' helpers", "helper_", ""),
    ("tensor cores", "mma.h rocwmma/", "wmma nvcuda"),
    ("hipBLAS or rocBLAS", "hipblas rocblas", "hipblas rocblas"),
    ("hipFFT or rocFFT", "hipfft rocfft", "hipfft rocfft"),
    ("hipRAND or rocRAND", "hiprand rocrand", "hiprand rocrand"),
    ("hipSPARSE or rocSPARSE", "hipsparse rocsparse", "hipsparse rocsparse"),
    ("hipSOLVER or rocSOLVER", "hipsolver rocsolver", "hipsolver rocsolver"),
    ("hipCUB or rocPRIM", "hipcub/ rocprim/", "hipcub rocprim"),
    ("hipRTC", "hip/hiprtc", "hiprtc"),
    ("oneMKL or oneDPL", "oneapi/ mkl", ""),
    ("the DPC++ migration helpers", "dpct/ syclcompat", ""),
    ("SYCL's extensions for FPGAs", "sycl/ext/intel/fpga sycl/ext/intel/ac_types", ""),
    ("SYCL's interop with back ends", "sycl/backend/", ""),
    ("OpenCL", "CL/cl CL/opencl OpenCL/", ""),
    ("MPI", "mpi.h", "MPI_"),
    ("OpenACC", "openacc.h", ""),
    ("graphics", "GL/ GLFW/ SDL vulkan/ cuda_gl_interop", "cudaGraphics hipGraphics cudaGL"),
    ("OpenCV", "opencv", ""),
    ("Boost", "boost/", ""),
    ("Windows' API", "windows.h Windows.h conio.h", ""),
    ("networking", "netdb.h", ""),
    (
        "textures or surfaces",
        "texture_ surface_ cuda_texture cuda_surface",
        "texture tex1D tex2D tex3D surf1D surf2D surf3D cudaTexture hipTexture cudaBindTexture hipBindTexture \
        cudaCreateTexture hipCreateTexture cudaSurface hipSurface cudaArray hipArray cudaMallocArray hipMallocArray \
        cudaChannelFormat hipChannelFormat cudaCreateChannel hipCreateChannel cudaResourceDesc hipResourceDesc",
    ),
    ("CUDA's driver API", "", "cuInit cuCtx cuDevice cuModule cuMem cuLaunch CUresult CUdevice CUcontext CUmodule"),
    ("AMD's built-in instructions", "", "__builtin_amdgcn"),
];

fn begins_with_any(text: &str, beginnings: &str) -> bool {
    beginnings.split_whitespace().any(|beginning| text.starts_with(beginning))
}

/// The sentence for a header of a library that Dagscope is known to lack.
pub(super) fn header(path: &str) -> Option<String> {
    let (what, ..) = LACKING.iter().find(|(_, headers, _)| begins_with_any(path, headers))?;
    Some(format!("Dagscope does not have {what}, which `{path}` belongs to"))
}

/// The sentence for an undeclared name that is known to be lacking.
pub(super) fn known_name(name: &str) -> Option<String> {
    let is_own_word = name.starts_with("texture") && name != "texture";
    let (what, ..) = LACKING.iter().find(|(.., names)| !is_own_word && begins_with_any(name, names))?;
    Some(format!("Dagscope does not have {what}, which `{name}` belongs to"))
}

/// The sentence for an undeclared name that is spelled like one of the language's own.
pub(super) fn likely_name(name: &str, language: Language) -> Option<String> {
    let rest = match language {
        Language::Cuda => name.strip_prefix("cuda"),
        Language::Hip => name.strip_prefix("hip"),
        Language::Sycl => name.strip_prefix("sycl::").map(|_| "X"),
    };
    let is_likely = rest.is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || language != Language::Sycl && name.starts_with("__");
    is_likely.then(|| {
        format!("Dagscope does not have `{name}`; if it is spelled right, that part of {language} is not simulated")
    })
}

/// The sentence for an error of Clang's, with these notes, at something that nvcc accepts.
pub(super) fn construct<'a>(error: &str, mut notes: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    let is_runtimes = ["'cuda", "'hip"].iter().any(|start| error.contains(&format!("for call to {start}")));
    match error {
        _ if error.starts_with("device-side kernel call") => {
            Some("Dagscope does not have dynamic parallelism; launch this kernel from the host")
        }
        _ if is_runtimes && notes.any(|note| note.contains("call to __host__ function from")) => {
            Some("in Dagscope only the host can call the runtime, and this is device code")
        }
        _ => None,
    }
}
