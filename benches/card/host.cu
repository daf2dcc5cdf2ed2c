// Measures the host, copy and paging keys of the first GPU, and prints them as lines of a `device` block.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <vector>

__global__ void nothing() {}
__global__ void hold(volatile int *is_held) { while (*is_held) {} }
__global__ void bump(float *x) { x[blockIdx.x * 256 + threadIdx.x] += 1; }

constexpr size_t large = 32 << 20, page = 64 << 10;
constexpr int rounds = 200;

// The nanoseconds that the host spends in `job`.
template <typename Job> double timed(Job job) {
  auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

template <typename Trial> double median(Trial trial) {
  std::vector<double> results;
  for (int i = 0; i < 11; i++) {
    cudaDeviceSynchronize();
    results.push_back(trial());
  }
  std::sort(results.begin(), results.end());
  return results[results.size() / 2];
}

template <typename Job> double until_done(Job job) {
  return median([&] { return timed([&] { job(); cudaDeviceSynchronize(); }); });
}

template <typename Job> double each(Job job) {
  return median([&] { return timed([&] { for (int i = 0; i < rounds; i++) job(); }) / rounds; });
}

// The device's time for each job, with all of them queued beforehand so that the host holds nothing up.
template <typename Job> double each_on_device(cudaStream_t stream, int *is_held, Job job) {
  return median([&] {
    *is_held = 1;
    hold<<<1, 1, 0, stream>>>(is_held);
    for (int i = 0; i < rounds; i++) job();
    return timed([&] { *is_held = 0; cudaDeviceSynchronize(); }) / rounds;
  });
}

void print_time(const char *key, double nanoseconds) { printf("  %s: %.0f ns,\n", key, std::max(nanoseconds, 0.0)); }
void print_rate(const char *key, double bytes, double nanoseconds) { printf("  %s: %.0f MB,\n", key, bytes / nanoseconds * 1e3); }

void measure_submissions(cudaStream_t stream) {
  int *is_held;
  char *device;
  cudaMallocHost(&is_held, 64);
  cudaMalloc(&device, 64);
  auto launch = [&] { nothing<<<1, 32, 0, stream>>>(); };
  double submit = each(launch), latency = each_on_device(stream, is_held, launch);
  print_time("submit_time", submit);
  print_time("launch_latency", latency);
  double wait = each([&] { launch(); cudaStreamSynchronize(stream); }) - std::max(submit, latency);
  print_time("wait_time", wait);
  cudaEvent_t event;
  cudaEventCreate(&event);
  print_time("marker_time", each([&] { cudaEventRecord(event, stream); }));
  print_time("copy_latency", each_on_device(stream, is_held, [&] { cudaMemcpyAsync(device, is_held + 8, 4, cudaMemcpyHostToDevice, stream); }));

  auto graph_of = [&](int kernels) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < kernels; i++) launch();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    return exec;
  };
  cudaGraphExec_t short_graph = graph_of(2), long_graph = graph_of(rounds);
  print_time("graph_launch_time", each([&] { cudaGraphLaunch(short_graph, stream); }));
  print_time("graph_latency", until_done([&] { cudaGraphLaunch(long_graph, stream); }) / rounds);
}

void measure_allocations(cudaStream_t stream) {
  void *p;
  print_time("malloc_time", median([&] { double took = timed([&] { cudaMalloc(&p, 4 << 20); }); cudaFree(p); return took; }));
  print_time("free_time", median([&] { cudaMalloc(&p, 4 << 20); return timed([&] { cudaFree(p); }); }));
  print_rate("pin_bandwidth", large, median([&] { return timed([&] { cudaMallocHost(&p, large); cudaFreeHost(p); }); }));
  cudaMemPool_t pool;
  unsigned long long keep = ~0ull;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  print_time("pool_time", each([&] { cudaMallocAsync(&p, 4 << 20, stream); cudaFreeAsync(p, stream); }) / 2);
}

// Gives the nanoseconds that a page takes to cross.
double measure_copies(cudaStream_t up, cudaStream_t down) {
  char *pinned, *device;
  std::vector<char> pageable(large, 1);
  cudaMallocHost(&pinned, 2 * large);
  cudaMalloc(&device, 2 * large);
  memset(pinned, 1, 2 * large);
  auto upload = [&] { cudaMemcpyAsync(device, pinned, large, cudaMemcpyHostToDevice, up); };
  auto download = [&] { cudaMemcpyAsync(pinned + large, device + large, large, cudaMemcpyDeviceToHost, down); };
  double in_turn = until_done(upload) + until_done(download);
  print_rate("link_bandwidth", 2 * large, in_turn);
  print_rate("duplex_bandwidth", 2 * large, until_done([&] { upload(); download(); }));
  print_rate("pageable_bandwidth", 2 * large, until_done([&] {
    cudaMemcpy(device, pageable.data(), large, cudaMemcpyHostToDevice);
    cudaMemcpy(pageable.data(), device, large, cudaMemcpyDeviceToHost);
  }));
  return in_turn / (2 * large / page);
}

void measure_faults(double crossing) {
  enum Move { device_faults, host_faults, host_prefetch };
  auto per_page = [&](Move move) {
    return median([&] {
      float *x;
      cudaMallocManaged(&x, large);
      memset(x, 0, large);
      double there = timed([&] { bump<<<large / 1024, 256>>>(x); cudaDeviceSynchronize(); });
      double back = timed([&] {
        if (move == host_prefetch) cudaMemPrefetchAsync(x, large, cudaMemLocation{cudaMemLocationTypeHost, 0}, 0);
        cudaDeviceSynchronize();
        for (size_t i = 0; i < large / 4; i += 1024) ((volatile float *)x)[i];
      });
      cudaFree(x);
      return (move == device_faults ? there : back) / (large / page) - crossing;
    });
  };
  printf("  page_size: %zu KiB,\n", page >> 10);
  print_time("fault_time", per_page(device_faults));
  print_time("host_fault_time", per_page(host_faults));
  print_time("host_prefetch_time", per_page(host_prefetch));
}

int main() {
  cudaDeviceProp card;
  cudaGetDeviceProperties(&card, 0);
  printf("  // %s\n  memory: %zu MiB,\n  copy_engines: %d,\n", card.name, card.totalGlobalMem >> 20, card.asyncEngineCount);
  size_t heap;
  cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
  // CUDA has no query for this. Its manual gives 128 for every recent card.
  printf("  heap: %zu MiB,\n  concurrent_kernels: 128,\n", heap >> 20);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  measure_submissions(first);
  measure_allocations(first);
  measure_faults(measure_copies(first, second));
  cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(error));
  return error != cudaSuccess;
}
