// expect errors: race
// expect report: sorted({f["line"], *f["related_lines"]} == {12, 15} for f in r["findings"] if f["code"] == "race") == [True]
// expect message: `pinned[5..6]`
// expect report: [f["line"] for f in r["findings"] if f["code"] == "uninitialised_read"] == [19]
#include <cstdio>

int main() {
  char *device;
  cudaMalloc(&device, 1), cudaMemset(device, 1, 1);
  volatile char *pinned;
  cudaMallocHost((void **)&pinned, 16);
  cudaMemcpyAsync((char *)pinned + 5, device, 1, cudaMemcpyDeviceToHost);
  // Only the second of these three neighbours meets the copy.
  pinned[4] = 1;
  pinned[5] = 2;
  pinned[6] = 3;
  int sum = pinned[4] + pinned[6];
  // This one is read before it is written.
  sum += pinned[7];
  pinned[7] = 4;
  cudaDeviceSynchronize();
  printf("%d\n", sum);
  cudaFree(device), cudaFreeHost((void *)pinned);
}
