//! Errors arrive late
//! A launch can fail twice: when it is submitted, and when it runs. Neither stops the program, so it has to ask.
//@ show program
#include <cuda_runtime.h>
#include <cstdio>

__global__ void put(int *y) { y[threadIdx.x] = 1; }

void tell(cudaError_t error) {
  printf("%s\n", cudaGetErrorName(error));
}

int main() {
  int *y;
  cudaMalloc(&y, 32 * sizeof(int));
  /// A block may have 1,024 threads, so this launch is refused. It returns nothing that says so.
  put<<<1, 2048>>>(y);
  /// The refusal is kept as the last error.
  tell(cudaGetLastError());
  /// This launch is well formed, and is accepted. Its threads will write through a null pointer.
  put<<<1, 32>>>(nullptr);
  /// The fault comes to light at the next wait.
  tell(cudaDeviceSynchronize());
  /// In CUDA, a kernel's fault is sticky: later calls fail too. ROCm ends the program at the fault instead.
  //@ predict choice: Does this harmless call succeed?
  //@ wrong Yes
  //@ right No
  //@ because After a fault in a kernel, CUDA refuses all work on that device until the process ends.
  tell(cudaFree(y));
}
