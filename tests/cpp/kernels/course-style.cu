// expect errors: none
// expect no finding: uninitialised_read
// expect output: scan 0 1 8001
// expect output: sorted 0 31 63
// expect output: reversed 7 2.5
// expect output: lambda 24 functor 9 large 99
#include <algorithm>
#include <array>
#include <cstdio>

extern "C" __global__ void scan(int *x, int n) {
  extern __shared__ int tree[];
  int t = threadIdx.x, step = 1;
  tree[2 * t] = x[2 * t], tree[2 * t + 1] = x[2 * t + 1];
  for (int d = n / 2; d > 0; d /= 2, step *= 2) {
    __syncthreads();
    if (t < d) tree[step * (2 * t + 2) - 1] += tree[step * (2 * t + 1) - 1];
  }
  if (t == 0) tree[n - 1] = 0;
  for (int d = 1; d < n; d *= 2) {
    step /= 2;
    __syncthreads();
    if (t >= d) continue;
    int a = step * (2 * t + 1) - 1, b = a + step, left = tree[a];
    tree[a] = tree[b], tree[b] += left;
  }
  __syncthreads();
  x[2 * t] = tree[2 * t], x[2 * t + 1] = tree[2 * t + 1];
}

namespace {
__global__ void __launch_bounds__(64) bitonic(int *__restrict__ x) {
  static __shared__ int keys[64];
  unsigned t = threadIdx.x;
  keys[t] = t * 37 % 64;
  __syncthreads();
  for (unsigned k = 2; k <= 64; k *= 2) {
    for (unsigned j = k / 2; j > 0; j /= 2) {
      if ((t ^ j) > t && (keys[t] > keys[t ^ j]) == !(t & k)) std::swap(keys[t], keys[t ^ j]);
      __syncthreads();
    }
  }
  x[t] = keys[t];
}
} // namespace

template <typename T> __device__ __noinline__ T mirrored(T value) {
  extern __shared__ __align__(8) unsigned char bytes[];
  T *all = reinterpret_cast<T *>(bytes);
  all[threadIdx.x] = value;
  __syncthreads();
  return all[blockDim.x - 1 - threadIdx.x];
}
template <typename T> static __global__ void reverse(T *x, T step) { x[threadIdx.x] = mirrored(T(step * threadIdx.x)); }

template <typename Work, typename... Arguments> __global__ void apply(Work work, Arguments... arguments) { work(arguments...); }

struct Scale {
  int by;
  Scale(int by) : by(by) {}
  __device__ void operator()(int *to, short value) const { *to = by * value; }
};

int main() {
  int *x;
  double *y;
  cudaMallocManaged(&x, 128 * sizeof *x);
  cudaMallocManaged(&y, 8 * sizeof *y);
  for (int i = 0; i < 128; i++) x[i] = i;
  scan<<<1, 64, 128 * sizeof *x>>>(x, 128);
  cudaDeviceSynchronize();
  printf("scan %d %d %d\n", x[0], x[2], x[127]);
  bitonic<<<1, 64>>>(x);
  cudaDeviceSynchronize();
  printf("sorted %d %d %d\n", x[0], x[31], x[63]);
  reverse<<<1, 8, 32>>>(x, 1);
  reverse<<<1, 6, 48>>>(y, 0.5);
  cudaDeviceSynchronize();
  printf("reversed %d %g\n", x[0], y[0]);

  double factor = 2;
  std::array<int, 100> large;
  for (int i = 0; i < 100; i++) large[i] = i;
  apply<<<1, 1>>>([=] __device__(int value) { x[0] = factor * value; }, 12);
  apply<<<1, 1>>>(Scale(3), x + 1, short(3));
  apply<<<1, 1>>>([=] __host__ __device__() { x[2] = *std::max_element(large.begin(), large.end()); });
  cudaDeviceSynchronize();
  printf("lambda %d functor %d large %d\n", x[0], x[1], x[2]);
  cudaFree(x);
  cudaFree(y);
}
