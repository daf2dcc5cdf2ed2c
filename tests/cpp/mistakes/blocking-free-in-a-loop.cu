// expect errors: none
// expect finding: needless_wait
#include <cuda_runtime.h>

__global__ void ramp(float* y) { y[threadIdx.x] = threadIdx.x; }

int main() {
    cudaStream_t lanes[4];
    for (cudaStream_t& lane : lanes) cudaStreamCreate(&lane);
    for (cudaStream_t lane : lanes) {
        float* block;
        cudaMalloc(&block, 256 * sizeof(float));
        ramp<<<1, 256, 0, lane>>>(block);
        cudaFree(block);
    }
    for (cudaStream_t lane : lanes) cudaStreamDestroy(lane);
}
