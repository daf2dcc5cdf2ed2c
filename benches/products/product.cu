// An N x N matrix product. It is tiled, with barriers, if TILED is 1.
#include <cstdio>
constexpr int TILE = 16;

__global__ void plain(float *c, const float *a, const float *b, int n) {
  int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void tiled(float *c, const float *a, const float *b, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    left[y][x] = a[row * n + t + x];
    right[y][x] = b[(t + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

int main() {
  float *a, *b, *c;
  for (float **matrix : {&a, &b, &c}) cudaMallocManaged(matrix, N * N * sizeof(float));
  for (int i = 0; i < N * N; i++) a[i] = i % 7, b[i] = i % 5;
  (TILED ? tiled : plain)<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(c, a, b, N);
  cudaDeviceSynchronize();
  double total = 0;
  for (int i = 0; i < N * N; i++) total += c[i];
  printf("%.0f\n", total);
  for (float *matrix : {a, b, c}) cudaFree(matrix);
}
