// expect errors: crash
// expect message: address 0xf0000000, which no allocation holds
__global__ void write(int *to) { *to = 1; }

int main() {
  write<<<1, 1>>>((int *)0xf0000000);
  cudaDeviceSynchronize();
}
