// expect errors: none
// expect output: 64 2016 aaaaaaaaaaaaaaaa 3 12
//@ device gpu0 { warp_size: 64 }
#include <hip/hip_runtime.h>

__global__ void wavefront() {
  int sum = hipThreadIdx_x, side = 0;
  for (int offset = warpSize / 2; offset > 0; offset /= 2) sum += __shfl_down(sum, offset);
  if (threadIdx.x < 3) side = __popcll(__ballot(1));
  unsigned long long odd = __ballot(threadIdx.x % 2);
  float4 v = make_float4(1, 2, 3, 4) * 2 + make_float4(4, 4, 4, 4);
  if (threadIdx.x == 0) printf("%d %d %llx %d %g\n", warpSize, sum, odd, side, v.w);
}

int main() {
  wavefront<<<1, 64>>>();
  return hipDeviceSynchronize();
}
