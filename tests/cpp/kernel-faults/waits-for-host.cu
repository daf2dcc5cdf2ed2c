// expect errors: limit
// expect message: line 3 waits for ever
__global__ void wait(volatile int *flag) { while (!*flag) {} }

int main() {
  int *flag;
  cudaMallocHost(&flag, 4);
  *flag = 0;
  wait<<<2, 32>>>(flag);
  cudaDeviceSynchronize();
}
