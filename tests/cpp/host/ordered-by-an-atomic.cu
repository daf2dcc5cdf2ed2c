// expect errors: none
// expect output: 1 after an exception
#include <atomic>
#include <cstdio>
#include <thread>

int main() {
  char *device, *pinned;
  cudaMalloc(&device, 1), cudaMallocHost(&pinned, 1);
  std::atomic<bool> ready{false};
  std::thread producer([&] {
    cudaMemsetAsync(device, 1, 1, cudaStreamPerThread);
    cudaMemcpyAsync(pinned, device, 1, cudaMemcpyDeviceToHost, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    ready = true;
  });
  while (!ready) {}
  try { throw "an exception"; } catch (const char *text) { printf("%d after %s\n", *pinned, text); }
  producer.join();
  cudaFree(device), cudaFreeHost(pinned);
}
