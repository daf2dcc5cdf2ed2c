// expect errors: none
#include <cstdio>
#include <initializer_list>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

struct Pair { char tag; double scale; };
__global__ void mixed(char small, double *out, Pair pair, short middle, long long large) { out[threadIdx.x] = small + pair.tag * pair.scale + middle + large; }
__global__ void dynamic(int *out) { extern __shared__ int words[]; words[20000] = 3; *out = words[20000]; }
__global__ void fixed(int *out) { __shared__ int words[8192]; words[threadIdx.x * 8] = 1; __syncthreads(); *out = words[*out]; }
__global__ void nothing() {}
void on_host() {}
#define LAUNCH(...) (__VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))

int main() {
  double *out;
  int *word, blocks, threads;
  cudaMallocManaged(&out, 4 * sizeof *out);
  cudaMallocManaged(&word, sizeof *word);
  char small = 1;
  Pair pair{2, 10};
  short middle = 300;
  long long large = 1ll << 40;
  void *arguments[] = {&small, &out, &pair, &middle, &large};
  SAY(cudaLaunchKernel((void *)mixed, 1, 4, arguments, 0, 0));
  small = 100;
  cudaDeviceSynchronize();
  printf("%.0f\n", out[3]);
  cudaLaunchConfig_t launch = {};
  launch.gridDim = 1;
  launch.blockDim = 4;
  SAY(cudaLaunchKernelEx(&launch, mixed, 2, out, pair, 3, 4));
  cudaDeviceSynchronize();
  printf("%.0f\n", out[3]);
  SAY(cudaLaunchKernel((void *)on_host, 1, 1, nullptr, 0, 0));
  SAY(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr, 0, 0));
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<1, 0>>>());
  LAUNCH(fixed<<<1, 1, 20000>>>(word));
  LAUNCH(dynamic<<<1, 1, 100000>>>(word));
  SAY(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  SAY(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  LAUNCH(dynamic<<<1, 1, 100000>>>(word));
  cudaDeviceSynchronize();
  printf("%d\n", *word);
  SAY(cudaLaunchCooperativeKernel((void *)nothing, 100000, 256, nullptr, 0, 0));
  SAY(cudaLaunchCooperativeKernel((void *)nothing, 2, 256, nullptr, 0, 0));

  cudaFuncAttributes it;
  cudaFuncGetAttributes(&it, fixed);
  printf("shared %d, threads %d, dynamic %d\n", (int)it.sharedSizeBytes, it.maxThreadsPerBlock, it.maxDynamicSharedSizeBytes);
  for (int size : {1, 32, 100, 256, 768, 1024, 2048}) {
    cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, size, 0);
    printf("%d threads: %d, %d blocks", size, status, blocks);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fixed, size, 0);
    printf(", %d", blocks);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, size, 10000);
    printf(", %d\n", blocks);
  }
  SAY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, nothing);
  printf("best: %d of %d\n", blocks, threads);
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, nothing, 0, 200);
  printf("best up to 200: %d of %d\n", blocks, threads);
  cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, nothing, [](int size) { return size * 160; });
  printf("best with shared memory: %d of %d\n", blocks, threads);
  cudaFree(out);
  cudaFree(word);
}
