//! What is a kernel?
//! A kernel is a function that the GPU runs many times at once, once in each of its threads.
//!
//! The host, which is the ordinary processor, only asks for it. Press Step, and watch the request appear as a command.
//@ show program
#include <cuda_runtime.h>
#include <cstdio>

__global__ void greet() {
  printf("thread %d\n", threadIdx.x);
}

int main() {
  /// The host runs `main`, as in any program.
  printf("host, before\n");
  /// This launches `greet` in one block of four threads. Each runs the same code, with its own `threadIdx.x`.
  greet<<<1, 4>>>();
  /// The host has not waited for the kernel, so it prints first.
  //@ predict choice: Whose line is printed next?
  //@ right The host's
  //@ wrong Thread 0's
  //@ because A launch returns at once, and what a kernel prints is shown only when the host waits for it.
  printf("host, after\n");
  /// Now the host waits for the GPU, and the threads' lines appear.
  cudaDeviceSynchronize();
}
