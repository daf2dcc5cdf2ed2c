// expect errors: none
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Sums the bits of each rounding over a million floats of every size, so that one wrong result shows.
__global__ void roundings(unsigned *sums) {
  unsigned mine[8] = {};
  for (unsigned i = threadIdx.x; i < 1 << 20; i += blockDim.x) {
    float x = __uint_as_float(i << 12 | (i % 3 == 0 ? 0 : i % 4093));
    unsigned weight = i * 2654435761u | 1;
    mine[0] += weight * __half_as_ushort(__float2half_rn(x));
    mine[1] += weight * __half_as_ushort(__float2half_rz(x));
    mine[2] += weight * __half_as_ushort(__float2half_ru(x));
    mine[3] += weight * __half_as_ushort(__float2half_rd(x));
    mine[4] += weight * __bfloat16_as_ushort(__float2bfloat16_rn(x));
    mine[5] += weight * __bfloat16_as_ushort(__float2bfloat16_rz(x));
    mine[6] += weight * __bfloat16_as_ushort(__float2bfloat16_ru(x));
    mine[7] += weight * __bfloat16_as_ushort(__float2bfloat16_rd(x));
  }
  for (int k = 0; k < 8; k++) atomicAdd(&sums[k], mine[k]);
}

template <typename T, typename Pair> __global__ void arithmetic(float f, T *total, Pair *totals) {
  T a = f, b = f / -7, nan = sqrtf(-f);
  Pair p(a, b), q = __hfma2(p, p, -p);
  if (threadIdx.x == 0) {
    printf("%g %g %g %g %g\n", (float)(a + b), (float)(a * b), (float)(a / b), (float)__hfma(a, b, a), (float)hsqrt(a));
    printf("%g %g %g %g\n", (float)__hadd_sat(a, b), (float)__hmul_sat(a, b), (float)__hfma_relu(a, b, b), (float)__hmax(nan, b));
    printf("%d %d %d %d %d %d\n", __hne(a, nan), __hneu(a, nan), __hltu(a, b), __hbgt2(p, q), p == p, p != q);
    printf("%g %g %g\n", __low2float(q), __high2float(q), __low2float(__hlt2(q, p)));
    T counted = a;
    float before = counted++;
    printf("%g %g\n", before, (float)++counted);
  }
  atomicAdd(total, T(0.25f));
  atomicAdd(totals, Pair(T(1.0f), __shfl_down_sync(~0u, T(0.5f), 1)));
}

template <typename T, typename Pair> void run() {
  T *total;
  Pair *totals;
  cudaMallocManaged(&total, sizeof(T));
  cudaMallocManaged(&totals, sizeof(Pair));
  *total = T(0.0f), *totals = Pair(T(0.0f), T(0.0f));
  arithmetic<<<1, 320>>>(2.7183f, total, totals);
  cudaDeviceSynchronize();
  printf("%g %g %g\n", (float)*total, (float)totals->x, (float)totals->y);
  cudaFree(total), cudaFree(totals);
}

int main() {
  unsigned *sums;
  cudaMallocManaged(&sums, 8 * sizeof(unsigned));
  cudaMemset(sums, 0, 8 * sizeof(unsigned));
  roundings<<<1, 32>>>(sums);
  cudaDeviceSynchronize();
  for (int k = 0; k < 8; k++) printf("%08x\n", sums[k]);
  cudaFree(sums);
  run<half, half2>();
  run<__nv_bfloat16, __nv_bfloat162>();
  printf("%g %d %g\n", __bfloat162float(__double2bfloat16(1e30)), __bfloat162int_rz(__float2bfloat16(-300.7f)),
         __bfloat1622float2(__floats2bfloat162_rn(1, 3.14159f)).y);
}
