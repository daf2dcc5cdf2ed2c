//! Submitting returns at once
//! A launch only puts a command in line. The host goes on, so a clock around a launch does not time the kernel.
//@ show timeline
#include <cuda_runtime.h>
#include <cstdio>
#include <chrono>

__global__ void slow() { __nanosleep(500000); }

long long now_us() {
  using namespace std::chrono;
  auto now = steady_clock::now();
  return now.time_since_epoch() / 1us;
}

int main() {
  auto start = now_us();
  /// The kernel takes half a millisecond.
  //@ predict blocks
  slow<<<1, 1>>>();
  /// Only the cost of submitting has passed.
  printf("launched: %lld us\n", now_us() - start);
  /// Here the host stands still until the kernel ends.
  //@ predict blocks
  cudaDeviceSynchronize();
  /// A clock times a kernel only with a wait before it stops.
  printf("done: %lld us\n", now_us() - start);
}
