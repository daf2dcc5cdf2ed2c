// expect errors: none
// expect finding: empty_wait
#include <cuda_runtime.h>

int main() {
    cudaStream_t busy, idle;
    cudaStreamCreate(&busy);
    cudaStreamCreate(&idle);
    float* block;
    cudaMalloc(&block, 64 << 20);
    cudaMemsetAsync(block, 0, 64 << 20, busy);
    cudaStreamSynchronize(idle);
    cudaFree(block);
}
