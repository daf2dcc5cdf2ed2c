// expect errors: limit
// expect message: The device holds 4 blocks at once
//@ device gpu0 { multiprocessors: 2, resident_blocks: 2 }
__global__ void meet(int *count) {
  atomicAdd(count, 1);
  while (atomicAdd(count, 0) < gridDim.x) {}
}

int main() {
  int *x;
  cudaMalloc(&x, 4096);
  cudaMemset(x, 0, 4096);
  meet<<<5, 1>>>(x);
  cudaDeviceSynchronize();
  cudaFree(x);
}
