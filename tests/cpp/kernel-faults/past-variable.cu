// expect errors: out_of_bounds
// expect message: element 4 of `table`
__device__ int table[4], after[4];
__global__ void mark() { after[0] = 1, table[threadIdx.x] = 1; }

int main() {
  mark<<<1, 5>>>();
  cudaDeviceSynchronize();
}
