// expect errors: none
#include <cstdio>
#include <malloc.h>

template <typename T> struct Pair {
  T first, second;
  __host__ __device__ Pair(T first, T second);
  __host__ __device__ T &operator[](int index);
  __device__ T sum() const;
};

// The definitions leave out where they run.
template <typename T> Pair<T>::Pair(T first, T second) : first(first), second(second) {}
template <typename T> T &Pair<T>::operator[](int index) { return index == 0 ? first : second; }
template <typename T> T Pair<T>::sum() const { return first + second; }

__host__ __device__ int twice(int x);
int twice(int x) { return 2 * x; }

__device__ int lacks_its_return(int *x) { *x += 100; }

__global__ void show(int x) {
  __device__ __shared__ int total;
#pragma unroll
  Pair<int> pair(x, twice(x));
  total = pair.sum() + pair[1];
#pragma unroll(2)
  for (int i = 0; i < x; i++) lacks_its_return(&total);
  printf("%d, in %u by %u blocks\n", total, gridDim.x, gridDim.y);
}

#define LAUNCH(kernel, x) kernel << <1, 1>> > (x)

int main() {
  show << <2 >> 1, 1 >> > (1);
  LAUNCH(show, 2);
  show<<<{1, 2}, {1}>>>(Pair<int>(3, 4)[0]);
  cudaDeviceSynchronize();
#ifdef __DRIVER_TYPES_H__
  void *aligned = memalign(256, 10);
  printf("%d\n", (int)((size_t)aligned % 256));
  free(aligned);
#endif
}
