// Kernels whose requests, sectors and bank conflicts were counted by Nsight Compute. See counters.tsv.
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
struct Point { float x, y, z; };

__global__ void coalesced(float *to, const float *from) { INDEX; to[i] = from[i]; }
__global__ void shifted(float *to, const float *from) { INDEX; to[i] = from[i + 1]; }
__global__ void every_second(float *to, const float *from) { INDEX; to[i] = from[2 * i]; }
__global__ void scattered(float *to, const float *from) { INDEX; to[16 * i] = from[i]; }
__global__ void broadcast(float *to, const float *from) { INDEX; to[i] = from[blockIdx.x]; }
__global__ void doubles(double *to, const double *from) { INDEX; to[i] = from[i]; }
__global__ void bytes(char *to, const char *from) { INDEX; to[i] = from[i]; }
__global__ void vectors(float4 *to, const float4 *from) { INDEX; to[i] = from[i]; }
__global__ void fields(float *to, const Point *from) { INDEX; to[i] = from[i].x + from[i].z; }
__global__ void odd_lanes(float *to, const float *from) { INDEX; if (i % 2) to[i] = from[i]; }

__global__ void ragged(float *to, const float *from) {
  INDEX;
  float sum = 0;
  for (int k = i; k < 2048 + 3000; k += 2048) sum += from[k];
  to[i] = sum;
}

template <typename T, int Stride> __device__ void through_shared(T *to, const T *from) {
  __shared__ T tile[64 * Stride];
  INDEX;
  tile[threadIdx.x * Stride] = from[i];
  __syncthreads();
  to[i] = tile[(63 - threadIdx.x) * Stride];
}
__global__ void banks_1(float *to, const float *from) { through_shared<float, 1>(to, from); }
__global__ void banks_2(float *to, const float *from) { through_shared<float, 2>(to, from); }
__global__ void banks_32(float *to, const float *from) { through_shared<float, 32>(to, from); }
__global__ void banks_33(float *to, const float *from) { through_shared<float, 33>(to, from); }
__global__ void banks_doubles(double *to, const double *from) { through_shared<double, 1>(to, from); }
__global__ void banks_doubles_4(double *to, const double *from) { through_shared<double, 4>(to, from); }
__global__ void banks_bytes(char *to, const char *from) { through_shared<char, 1>(to, from); }
__global__ void banks_vectors(float4 *to, const float4 *from) { through_shared<float4, 1>(to, from); }

__global__ void banks_broadcast(double *to, const double *from) {
  __shared__ double tile[64];
  INDEX;
  tile[threadIdx.x] = from[i];
  __syncthreads();
  to[i] = tile[threadIdx.x / 16 * 16];
}

__global__ void interleaved_sum(float *to, const float *from) {
  __shared__ float tile[256];
  INDEX;
  tile[threadIdx.x] = from[i];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    int at = 2 * step * threadIdx.x;
    if (at < blockDim.x) tile[at] += tile[at + step];
  }
  if (threadIdx.x == 0) to[blockIdx.x] = tile[0];
}

template <typename To, typename From> void run(void (*kernel)(To *, const From *), int threads = 64) {
  void *to, *from;
  cudaMalloc(&to, 1 << 18);
  cudaMalloc(&from, 1 << 18);
  cudaMemset(from, 0, 1 << 18);
  kernel<<<2048 / threads, threads>>>(static_cast<To *>(to), static_cast<From *>(from));
  cudaFree(to);
  cudaFree(from);
}

int main() {
  run(coalesced), run(shifted), run(every_second), run(scattered), run(broadcast), run(doubles), run(bytes);
  run(vectors), run(fields), run(odd_lanes), run(ragged);
  run(banks_1), run(banks_2), run(banks_32), run(banks_33), run(banks_doubles), run(banks_doubles_4);
  run(banks_bytes), run(banks_vectors), run(banks_broadcast), run(interleaved_sum, 256);
}
