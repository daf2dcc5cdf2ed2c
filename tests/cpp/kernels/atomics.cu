// expect errors: none
#include <cstdio>

struct Totals { int sum, least, most, all, any, odd; unsigned up, down; unsigned long long wide; float single; double twice, swapped; };

__global__ void combine(Totals *t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&t->sum, i), atomicSub(&t->sum, 1), atomicMin(&t->least, 5 - i), atomicMax(&t->most, i);
  atomicAnd(&t->all, i | 0x1100), atomicOr(&t->any, i), atomicXor(&t->odd, i * i);
  atomicInc(&t->up, 6), atomicDec(&t->down, 6), atomicAdd(&t->wide, 1ull << 33);
  atomicAdd(&t->single, 0.5f), atomicAdd(&t->twice, 0.25);
  // The usual way to build an atomic from a swap begins with a plain read.
  auto *bits = (unsigned long long *)&t->swapped;
  unsigned long long old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) + 2));
  } while (old != assumed);
}

__device__ unsigned finished;
__global__ void last_block_sums(int *partial, int *total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  if (threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
  if (threadIdx.x == 0) finished = 0;
}

__device__ int lock;
__global__ void take_turns(int *count) {
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  int seen = *(volatile int *)count;
  *count = seen + 1;
  __threadfence();
  atomicExch(&lock, 0);
}

// Each block waits for the one after it.
__global__ void hand_down(volatile int *ready, int *values) {
  __shared__ int own[32];
  int b = blockIdx.x;
  own[threadIdx.x] = b;
  if (threadIdx.x == 0 && b + 1 < gridDim.x) while (!ready[b + 1]) {}
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 5) {
    values[b] = own[9] + (b + 1 < gridDim.x ? values[b + 1] : 0);
    __threadfence();
    ready[b] = 1;
  }
}

__global__ void raise_flag(int *flag) { if (threadIdx.x % 3 == 0) *flag = 1; }

int main() {
  Totals *t;
  int *x;
  cudaMallocManaged(&t, sizeof *t);
  cudaMallocManaged(&x, 64 * sizeof *x);
  *t = {0, 0, 0, -1};
  cudaMemset(x, 0, 64 * sizeof *x);
  combine<<<3, 50>>>(t);
  last_block_sums<<<20, 32>>>(x, x + 20);
  take_turns<<<3, 40>>>(x + 21);
  hand_down<<<6, 32>>>(x + 30, x + 40);
  raise_flag<<<2, 64>>>(x + 22);
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d %d %u %u\n", t->sum, t->least, t->most, t->all, t->any, t->odd, t->up, t->down);
  printf("%llu %g %g %g\n", t->wide, t->single, t->twice, t->swapped);
  printf("%d %d %d %d\n", x[20], x[21], x[40], x[22]);
  cudaFree(t);
  cudaFree(x);
}
