// Measures the device keys that set a kernel's simulated time, and prints them as lines of a device block.
// `describe`, beside it, builds and runs it.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

// The median of seven runs.
template <typename Job> double nanoseconds(Job job) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  std::vector<float> times(7);
  for (float &milliseconds : times) {
    cudaEventRecord(start);
    job();
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&milliseconds, start, end);
  }
  std::sort(times.begin(), times.end());
  return times[3] * 1e6;
}

__global__ void count_cycles(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}

__global__ void copy(float *to, const float *from) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

template <typename T> __global__ void multiply_add(T *out, int rounds) {
  T value = threadIdx.x;
  for (int r = 0; r < rounds; r++) value = value * value + T(0.1);
  if (value == 7) *out = value;
}

__global__ void chase(const int *next, int *at, int steps) {
  int i = *at;
  for (int s = 0; s < steps; s++) i = next[i];
  *at = i;
}

__global__ void add_to_one(float *sum) { atomicAdd(sum, threadIdx.x); }
// The compiler cannot tell that every thread has the same address, so it does not add up within each warp first.
__global__ void count_in_one(int *bins, int count) { atomicAdd(&bins[threadIdx.x % count], 1); }
__global__ void nothing() {}

// Each load waits for the one before, and none finds its sector in a cache.
double memory_latency(int *memory, int ints) {
  std::vector<int> order(ints / 64), next(ints);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  for (size_t i = 0; i < order.size(); i++) next[order[i] * 64] = order[(i + 1) % order.size()] * 64;
  cudaMemcpy(memory, next.data(), ints * sizeof(int), cudaMemcpyHostToDevice);
  return nanoseconds([&] { chase<<<1, 1>>>(memory, memory + 1, 20000); }) / 20000;
}

int main() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  const int n = 1 << 27, units = card.multiProcessorCount, rounds = 20000, blocks = units * 16;
  float *a, *b;
  cudaMalloc(&a, n * sizeof(float));
  cudaMalloc(&b, n * sizeof(float));
  cudaMemset(a, 0, n * sizeof(float));

  double cycles_per_ns = 1e8 / nanoseconds([] { count_cycles<<<1, 1>>>(100000000); });
  auto lanes = [&](auto *out) {
    double cycles = cycles_per_ns * nanoseconds([&] { multiply_add<<<blocks, 256>>>(out, rounds); });
    return 256.0 * blocks * rounds / units / cycles;
  };
  printf("  warp_size: %d,\n  multiprocessors: %d,\n", card.warpSize, units);
  printf("  resident_threads: %d,\n", card.maxThreadsPerMultiProcessor);
  printf("  resident_blocks: %d,\n", card.maxBlocksPerMultiProcessor);
  printf("  shared_memory: %zu,\n", card.sharedMemPerMultiprocessor);
  printf("  clock_mhz: %.0f,\n", cycles_per_ns * 1e3);
  printf("  float_lanes: %.0f,\n  double_lanes: %.0f,\n", lanes(a), lanes(reinterpret_cast<double *>(a)));
  printf("  bandwidth: %.0f,\n", 8e9 * n / nanoseconds([&] { copy<<<n / 256, 256>>>(b, a); }));
  printf("  memory_cycles: %.0f,\n", cycles_per_ns * memory_latency(reinterpret_cast<int *>(b), n));
  printf("  atomic_rate: %.0f,\n", 1e9 * (1 << 22) / nanoseconds([&] { add_to_one<<<1 << 14, 256>>>(a); }));
  int *bins = reinterpret_cast<int *>(a);
  printf("  integer_atomic_rate: %.0f,\n", 1e9 * (1 << 22) / nanoseconds([&] { count_in_one<<<1 << 14, 256>>>(bins, 1); }));
  printf("  block_rate: %.0f,\n", 1e9 * (1 << 22) / nanoseconds([] { nothing<<<1 << 22, 32>>>(); }));
}
