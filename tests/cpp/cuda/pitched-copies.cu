// expect errors: none
#include <cstdio>

#define SAY(call) (printf("%s: ", #call), puts(cudaGetErrorName(call)), cudaGetLastError())

__global__ void add_place(char *start, size_t pitch, int rows) {
  ((int *)(start + (blockIdx.y * rows + blockIdx.x) * pitch))[threadIdx.x] += 1000 * blockIdx.y + 100 * blockIdx.x;
}

int main() {
  int grid[4][5], corner[2][3], *device;
  for (int i = 0; i < 20; i++) grid[i / 5][i % 5] = i;
  size_t pitch;
  cudaMallocPitch(&device, &pitch, sizeof grid[0], 4);
  printf("pitch %d\n", (int)pitch);
  cudaMemcpy2D(device, pitch, grid, sizeof grid[0], sizeof grid[0], 4, cudaMemcpyHostToDevice);
  cudaMemset2D(device + 2, pitch, 0, sizeof(int), 4);
  add_place<<<4, 5>>>((char *)device, pitch, 4);
  cudaMemcpy2DAsync(corner, sizeof corner[0], (char *)(device + 1) + pitch, pitch, sizeof corner[0], 2, cudaMemcpyDeviceToHost);
  cudaDeviceSynchronize();
  for (auto &row : corner) printf("%d %d %d\n", row[0], row[1], row[2]);
  cudaFree(device);

  int box[3][4][5], part[2][2][2];
  for (int i = 0; i < 60; i++) box[i / 20][i / 5 % 4][i % 5] = i;
  cudaExtent extent = make_cudaExtent(sizeof box[0][0], 4, 3);
  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, extent);
  printf("pitch %d, %d by %d\n", (int)volume.pitch, (int)volume.xsize, (int)volume.ysize);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(box, sizeof box[0][0], 5, 4);
  copy.dstPtr = volume;
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  SAY(cudaMemcpy3D(&copy));
  SAY(cudaMemset3D(volume, 0, make_cudaExtent(3 * sizeof(int), 2, 2)));
  add_place<<<dim3(4, 3), 5>>>((char *)volume.ptr, volume.pitch, 4);
  copy.srcPtr = volume;
  copy.srcPos = make_cudaPos(2 * sizeof(int), 1, 1);
  copy.dstPtr = make_cudaPitchedPtr(part, sizeof part[0][0], 2, 2);
  copy.extent = make_cudaExtent(sizeof part[0][0], 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  SAY(cudaMemcpy3D(&copy));
  for (auto &slice : part) printf("%d %d %d %d\n", slice[0][0], slice[0][1], slice[1][0], slice[1][1]);
  copy.extent.width = 64;
  SAY(cudaMemcpy3D(&copy));
  cudaFree(volume.ptr);
}
