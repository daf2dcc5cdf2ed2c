// Each pair does a job in two ways. It prints both times in microseconds, and how many times longer the first takes.
// Arguments choose pairs by name. pairs.tsv holds what a real GPU printed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#ifndef REPEATS
#define REPEATS 1
#endif
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x

template <typename Job> double microseconds(Job job) {
  double times[REPEATS];
  for (double &time : times) {
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    job();
    cudaDeviceSynchronize();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times, times + REPEATS);
  return times[REPEATS / 2];
}

__global__ void add(float *c, const float *a, const float *b, int n) {
  for (INDEX; i < n; i += gridDim.x * blockDim.x) c[i] = a[i] + b[i];
}
__global__ void gather(float *to, const float *from, int stride) { INDEX; to[i] = from[i * stride]; }
__global__ void shuffled(float *to, const float *from, unsigned factor, unsigned mask) { INDEX; to[i] = from[i * factor & mask]; }

__global__ void sums(float *to, const float *from, int n, bool rows) {
  INDEX;
  float sum = 0;
  if (rows) for (int k = 0; k < n; k++) sum += from[i * n + k];
  else for (int k = 0; k < n; k++) sum += from[k * n + i];
  to[i] = sum;
}

__global__ void transpose(float *to, const float *from, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  to[x * n + y] = from[y * n + x];
}
__global__ void transpose_tiled(float *to, const float *from, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = from[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) to[(left + y) * n + top + x] = tile[x][y];
}

template <bool Swapped> __global__ void product(float *c, const float *a, const float *b, int n) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  int row = Swapped ? x : y, column = Swapped ? y : x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
__global__ void product_tiled(float *c, const float *a, const float *b, int n) {
  __shared__ float left[16][16], right[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    left[y][x] = a[row * n + t + x];
    right[y][x] = b[(t + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

struct Particle { float x, y, z, u, v, w, mass, charge; };
__global__ void move_structs(Particle *p) { INDEX; p[i].x += 1; }
__global__ void move_arrays(float *x) { INDEX; x[i] += 1; }

__global__ void branches(float *x, int group, int rounds) {
  INDEX;
  float v = x[i];
  switch (i / group % 4) {
  case 0: for (int r = 0; r < rounds; r++) v = v * 0.5f + 1; break;
  case 1: for (int r = 0; r < rounds; r++) v = v * v - 0.5f; break;
  case 2: for (int r = 0; r < rounds; r++) v = 0.25f - v * v; break;
  default: for (int r = 0; r < rounds; r++) v = v * -0.75f + 2;
  }
  x[i] = v;
}

template <typename T, int Kind> __global__ void iterate(T *x, int rounds) {
  INDEX;
  T v = x[i] + 1;
  for (int r = 0; r < rounds; r++) {
    if constexpr (Kind == 0) v = v * T(0.5) + T(0.25);
    if constexpr (Kind == 1) v = sin(v);
    if constexpr (Kind == 2) v = exp(-v);
    if constexpr (Kind == 3) v = sqrt(v + 1);
    if constexpr (Kind == 4) v = 3 / (v + 1);
    if constexpr (Kind == 5) v = pow(v, T(0.7));
    if constexpr (Kind == 6) v = log(v + 2);
    if constexpr (Kind == 7) v = (v * 1664525 + 1013904223) ^ (v >> 7);
  }
  x[i] = v;
}

template <typename T> __global__ void histogram(T *bins, int count) { INDEX; atomicAdd(&bins[(i * 2654435761u >> 12) % count], 1); }
__global__ void histogram_shared(int *bins, int count, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[(i * 2654435761u >> 12) % count], 1);
  __syncthreads();
  if (threadIdx.x < count) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
template <typename T> __global__ void add_each(T *sum, const T *x) { INDEX; atomicAdd(sum, x[i] + 1); }
__global__ void max_each(int *most, const int *x) { INDEX; atomicMax(most, x[i] + i); }
__global__ void add_spread(float *sums, int mask, int stride) { INDEX; atomicAdd(&sums[(i & mask) * stride], 1); }
template <typename T> __global__ void add_in_shared(T *sum, const T *x) {
  __shared__ T own;
  INDEX;
  if (threadIdx.x == 0) own = 0;
  __syncthreads();
  atomicAdd(&own, x[i] + 1);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(sum, own);
}
__global__ void add_by_warp(float *sum, const float *x) {
  INDEX;
  float v = x[i];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, v);
}
template <bool Modulo> __global__ void tree(float *to, const float *x) {
  __shared__ float tile[256];
  INDEX;
  unsigned t = threadIdx.x;
  tile[t] = x[i];
  if (Modulo) for (unsigned s = 1; s < blockDim.x; s *= 2) { __syncthreads(); if (t % (2 * s) == 0) tile[t] += tile[t + s]; }
  else for (unsigned s = blockDim.x / 2; s > 0; s /= 2) { __syncthreads(); if (t < s) tile[t] += tile[t + s]; }
  if (t == 0) to[blockIdx.x] = tile[0];
}

__global__ void banks(float *to, int stride, int rounds) {
  __shared__ float tile[1024];
  for (int k = threadIdx.x; k < 1024; k += blockDim.x) tile[k] = k;
  __syncthreads();
  float sum = 0;
  for (int r = 0; r < rounds; r++) sum += tile[(threadIdx.x * stride + r) % 1024];
  INDEX;
  to[i] = sum;
}

__global__ void stencil(float *to, const float *from, int n, bool across) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y + 1, at = across ? y * n + x : x * n + y;
  to[at] = from[at - 1] + from[at + 1] + from[at - n] + from[at + n];
}

int main(int count, char **names) {
  const int M = 1 << 20;
  float *a, *b, *c;
  for (float **p : {&a, &b, &c}) cudaMalloc(p, 17 * M * sizeof(float));
  auto pair = [&](const char *name, auto first, auto second) {
    if (count > 1 && std::none_of(names + 1, names + count, [&](char *chosen) { return !strcmp(chosen, name); })) return;
    for (float *p : {a, b, c}) cudaMemset(p, 0, 17 * M * sizeof(float));
    double one = microseconds(first), two = microseconds(second);
    printf("%s\t%.1f\t%.1f\t%.2f\n", name, one, two, one / two);
  };
#define PAIR(name, first, second) pair(name, [&] { first; }, [&] { second; })
  int *whole = (int *)a, *bins = (int *)c;
  double *wide = (double *)a;
  dim3 tiles(32, 32), tile(16, 16);
  PAIR("one-thread", (add<<<1, 1>>>(c, a, b, M / 16)), (add<<<256, 256>>>(c, a, b, M / 16)));
  PAIR("one-block", (add<<<1, 256>>>(c, a, b, 4 * M)), (add<<<M / 64, 256>>>(c, a, b, 4 * M)));
  PAIR("one-large-block", (add<<<1, 1024>>>(c, a, b, 16 * M)), (add<<<264, 1024>>>(c, a, b, 16 * M)));
  PAIR("one-thread-blocks", (add<<<M, 1>>>(c, a, b, M)), (add<<<M / 256, 256>>>(c, a, b, M)));
  PAIR("one-warp-blocks", (add<<<M / 4, 32>>>(c, a, b, 8 * M)), (add<<<M / 32, 256>>>(c, a, b, 8 * M)));
  PAIR("stride-2", (gather<<<M / 32, 256>>>(c, a, 2)), (gather<<<M / 32, 256>>>(c, a, 1)));
  PAIR("stride-8", (gather<<<M / 128, 256>>>(c, a, 8)), (gather<<<M / 128, 256>>>(c, a, 1)));
  PAIR("random-reads", (shuffled<<<M / 16, 256>>>(c, a, 2654435761u, 16 * M - 1)), (shuffled<<<M / 16, 256>>>(c, a, 1, 16 * M - 1)));
  PAIR("row-sums", (sums<<<16, 256>>>(c, a, 4096, true)), (sums<<<16, 256>>>(c, a, 4096, false)));
  PAIR("transpose", (transpose<<<dim3(128, 512), dim3(32, 8)>>>(c, a, 4096)), (transpose_tiled<<<dim3(128, 128), dim3(32, 8)>>>(c, a, 4096)));
  PAIR("product-tiles", (product<false><<<tiles, tile>>>(c, a, b, 512)), (product_tiled<<<tiles, tile>>>(c, a, b, 512)));
  PAIR("product-swapped", (product<true><<<tiles, tile>>>(c, a, b, 512)), (product<false><<<tiles, tile>>>(c, a, b, 512)));
  PAIR("structs", (move_structs<<<M / 128, 256>>>((Particle *)a)), (move_arrays<<<M / 128, 256>>>(a)));
  PAIR("stencil", (stencil<<<dim3(8, 2048), 256>>>(c, a, 2050, false)), (stencil<<<dim3(8, 2048), 256>>>(c, a, 2050, true)));
  PAIR("divergence", (branches<<<2048, 256>>>(a, 1, 1000)), (branches<<<2048, 256>>>(a, 32, 1000)));
  PAIR("doubles", (iterate<double, 0><<<2048, 256>>>(wide, 2000)), (iterate<float, 0><<<2048, 256>>>(b, 2000)));
  PAIR("arithmetic-one-block", (iterate<float, 0><<<1, 32>>>(a, 100000)), (iterate<float, 0><<<100, 32>>>(a, 1000)));
  PAIR("integers", (iterate<unsigned, 7><<<2048, 256>>>((unsigned *)a, 1000)), (iterate<float, 0><<<2048, 256>>>(b, 1000)));
#define MATHS(name, T, kind) PAIR(name, (iterate<T, kind><<<2048, 256>>>((T *)a, 200)), (iterate<T, 0><<<2048, 256>>>((T *)b, 200)))
  MATHS("sinf", float, 1), MATHS("expf", float, 2), MATHS("sqrtf", float, 3), MATHS("divide", float, 4);
  MATHS("powf", float, 5), MATHS("logf", float, 6);
  MATHS("sin", double, 1), MATHS("exp", double, 2), MATHS("sqrt", double, 3), MATHS("divide-doubles", double, 4);
  PAIR("histogram-256", (histogram<<<M / 64, 256>>>(bins, 256)), (histogram_shared<<<528, 256>>>(bins, 256, 4 * M)));
  PAIR("histogram-8", (histogram<<<M / 64, 256>>>(bins, 8)), (histogram_shared<<<528, 256>>>(bins, 8, 4 * M)));
  PAIR("few-bins", (histogram<<<M / 64, 256>>>(bins, 1)), (histogram<<<M / 64, 256>>>(bins, 65536)));
  PAIR("few-float-bins", (histogram<<<M / 64, 256>>>(c, 8)), (histogram<<<M / 64, 256>>>(c, 4096)));
  PAIR("integer-sum", (add_each<<<M / 64, 256>>>(bins, whole)), (add_in_shared<<<M / 64, 256>>>(bins, whole)));
  PAIR("float-sum", (add_each<<<M / 64, 256>>>(c, a)), (add_in_shared<<<M / 64, 256>>>(c, a)));
  PAIR("warp-sum", (add_by_warp<<<M / 64, 256>>>(c, a)), (tree<false><<<M / 64, 256>>>(c, a)));
  PAIR("double-sum", (add_each<<<M / 64, 256>>>((double *)c, wide)), (max_each<<<M / 64, 256>>>(bins, whole)));
  PAIR("atomics-in-a-line", (add_spread<<<M / 64, 256>>>(c, 31, 1)), (add_spread<<<M / 64, 256>>>(c, 4 * M - 1, 1)));
  PAIR("atomics-apart", (add_spread<<<M / 64, 256>>>(c, 31, 8)), (add_spread<<<M / 64, 256>>>(c, 31, 1024)));
  PAIR("modulo-tree", (tree<true><<<M / 32, 256>>>(c, a)), (tree<false><<<M / 32, 256>>>(c, a)));
  PAIR("banks-32", (banks<<<1024, 256>>>(c, 32, 256)), (banks<<<1024, 256>>>(c, 1, 256)));
  PAIR("banks-4", (banks<<<1024, 256>>>(c, 4, 256)), (banks<<<1024, 256>>>(c, 33, 256)));
  for (float *p : {a, b, c}) cudaFree(p);
}
