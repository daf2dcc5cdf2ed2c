// expect errors: none
// expect output: 7 10000
// expect exit status: 4
// expect message: `aligned` is pageable
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct alignas(64) Wide { float x[16]; };
static float big[1 << 20];

int depth(int n) { volatile int kept = n; return n ? depth(n - 1) + (kept > 0) : 0; }

// The copy has read its source by the time that this frame ends.
void upload(float *device, int n) {
  float values[n];
  for (int i = 0; i < n; i++) values[i] = i;
  cudaMemcpyAsync(device, values, n * sizeof(float), cudaMemcpyHostToDevice);
}

int main(int argc, char **) {
  Wide aligned = {};
  float *device;
  cudaMalloc(&device, 1024);
  cudaMemcpyAsync(device, &aligned, sizeof aligned, cudaMemcpyHostToDevice);
  upload(device, 8 * argc);
  cudaMemcpy(big, device, 32, cudaMemcpyDeviceToHost);
  cudaFree(device);
  printf("%g %d\n", big[7], depth(10000));
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *) -> void * { usleep(10), exit(4); }, nullptr);
  pthread_join(thread, nullptr);
  puts("not reached");
}
