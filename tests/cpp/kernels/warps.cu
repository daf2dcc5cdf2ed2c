// expect errors: none
#include <cstdio>

// Prints a few lanes' results, and a checksum of them all.
template <typename Work> __global__ void each_lane(long long *out, Work work) { out[threadIdx.x] = work(threadIdx.x % 32); }

template <typename Work> void show(const char *name, Work work) {
  long long *out, sum = 0;
  cudaMallocManaged(&out, 64 * sizeof *out);
  each_lane<<<1, 64>>>(out, work);
  cudaDeviceSynchronize();
  for (int i = 0; i < 64; i++) sum += out[i] * (i + 1);
  printf("%s %lld %lld %lld %lld\n", name, out[0], out[13], out[63], sum);
  cudaFree(out);
}
#define SHOW(name, ...) show(name, [] __device__(int lane) -> long long { __VA_ARGS__; })

int main() {
  SHOW("index", return __shfl_sync(~0u, lane * 3, lane + 5));
  SHOW("index in parts", return __shfl_sync(~0u, lane, 11, 8));
  SHOW("up", return __shfl_up_sync(~0u, lane, 3, 16));
  SHOW("down", return __shfl_down_sync(~0u, lane + 0.5, 3, 8) * 2);
  SHOW("xor", return __shfl_xor_sync(~0u, 1ll << lane, 9, 8));
  SHOW("ballot", return __ballot_sync(~0u, lane % 3));
  SHOW("votes", return __any_sync(~0u, lane == 7) + 2 * __all_sync(~0u, lane < 31) + 4 * __all_sync(~0u, lane < 32));
  SHOW("halves", return lane < 16 ? __shfl_sync(0xffff, lane, 2) : __ballot_sync(0xffff0000, lane & 1));
  SHOW("returned", if (lane > 20) return -1; return __ballot_sync(0x1fffff, 1));
  SHOW("match", return __match_any_sync(~0u, lane / 5));
  SHOW("match all", int same; return __match_all_sync(~0u, 4, &same) + 0ll + same);
  SHOW("reduce", return __reduce_add_sync(~0u, lane) + 1000 * __reduce_min_sync(~0u, lane - 9) + 0ll + __reduce_or_sync(~0u, lane * 2u));
  SHOW("barrier votes", return __syncthreads_count(lane < 5) + 100 * __syncthreads_and(lane < 31) + 1000 * __syncthreads_or(lane == 31));
  SHOW("syncwarp", __shared__ int tile[64]; tile[threadIdx.x] = lane; __syncwarp(); return tile[threadIdx.x ^ 7]);
  SHOW("volatile sum", __shared__ int tile[64]; volatile int *v = tile; int t = threadIdx.x; tile[t] = t; __syncthreads();
       if (t < 32) { v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8]; v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1]; }
       __syncthreads(); return tile[0]);
}
