// expect errors: wrong_device
#include <cstdio>

int main() {
  int *x;
  cudaMalloc(&x, 256);
  printf("%d\n", x[3]);
}
