//! Streams
//! A stream runs its commands one after another. Commands in different streams may run at the same time.
//@ show program timeline
#include <cuda_runtime.h>
#include <cstdio>

__global__ void first() { __nanosleep(100000); }
__global__ void second() { __nanosleep(100000); }
__global__ void beside() { __nanosleep(100000); }

int main() {
  cudaStream_t a, b;
  /// Each stream gets a lane in the graph.
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  /// The fourth launch parameter names the stream.
  first<<<1, 1, 0, a>>>();
  /// It is in the same stream, so it waits for `first`.
  second<<<1, 1, 0, a>>>();
  /// This one is in another stream.
  //@ predict dependencies
  beside<<<1, 1, 0, b>>>();
  /// This waits for `b` alone, while `second` still runs.
  cudaStreamSynchronize(b);
  /// This waits for every stream.
  cudaDeviceSynchronize();
  cudaStreamDestroy(a);
  cudaStreamDestroy(b);
}
