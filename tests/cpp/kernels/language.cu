// expect errors: none
#include <cassert>
#include <cstdio>

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Strip : Shape {
  __device__ int area() const override { return __syncthreads_count(1); }
};

__global__ void make(Shape **shapes) { shapes[0] = new Square(7), shapes[1] = new Strip; }
__global__ void measure(Shape **shapes) {
  int total = shapes[0]->area() + shapes[1]->area();
  if (threadIdx.x == 3) printf("areas %d\n", total);
}
__global__ void destroy(Shape **shapes) { delete shapes[threadIdx.x]; }

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct One { float value; };
struct Empty {};
struct Many { char tag; double weight; int values[3]; };
enum class Colour : short { Red = -2 };

// Each thread changes its own copy of `many`.
__global__ void arguments(signed char c, Empty, One one, Many many, bool yes, Colour colour, long long wide, double d, float2 pair) {
  many.values[threadIdx.x % 3] += threadIdx.x;
  assert(yes);
  if (threadIdx.x == 4) printf("%d %g %c %g %d %d %lld %g %g %d\n", c, one.value, many.tag, many.weight, many.values[c + 4], (int)colour, wide, d, pair.y, fibonacci(threadIdx.x + 6));
}

__global__ void formats() {
  printf("[%5d|%-5d|%05d|%+d|%x|%#X|%o|%u|%llu|%c|%%]\n", 42, 42, -42, 42, 255, 255, 8, -1, 1ull << 40, 'z');
  printf("[%f|%.2f|%8.3f|%e|%.1E|%g|%g|%g|%.0f|%f]\n", 1.5f, 2.345, -3.14159, 12345.678, 0.00012, 100000.0, 1e6, 0.00001234, 2.5, -1 / 0.0);
  printf("[%s|%6s|%-6s|%.2s|%.3d]\n", "text", "ab", "ab", "abcdef", 7);
  printf("plain\n");
}

__global__ void places() {
  int own[40];
  for (int i = 0; i < 40; i++) own[i] = i * threadIdx.y;
  __syncthreads();
  dim3 size = blockDim;
  if (threadIdx.x == 1 && threadIdx.y == 2 && threadIdx.z == 3 && blockIdx.x == 0 && blockIdx.y == 2 && blockIdx.z == 1)
    printf("%u %u %d %d\n", size.z, gridDim.y, warpSize, own[gridDim.x * 7]);
}

__constant__ int weights[3] = {1, 2, 3};
__device__ int base = 100;
__device__ int *to_base = &base;
__managed__ int result = 5;
__global__ void variables() {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  int *scratch = (int *)malloc(8);
  memcpy(scratch, dynamic + 1, 8);
  if (threadIdx.x == 0) result += *to_base + scratch[0] * scratch[1];
  free(scratch);
}

__global__ void wait_for_clock(int *passed) {
  long long start = clock64();
  while (clock64() - start < 2000000) {}
  *passed = 1;
}

int main() {
  Shape **shapes;
  cudaMalloc(&shapes, 2 * sizeof *shapes);
  make<<<1, 1>>>(shapes);
  measure<<<1, 40>>>(shapes);
  destroy<<<1, 2>>>(shapes);
  cudaDeviceSynchronize();
  arguments<<<1, 8>>>(-3, {}, {1.5f}, {'m', 0.25, {10, 20, 30}}, true, Colour::Red, -1ll << 40, 1e100, {1, 2});
  cudaDeviceSynchronize();
  formats<<<1, 1>>>();
  cudaDeviceSynchronize();
  places<<<dim3(2, 3, 2), dim3(2, 3, 4)>>>();
  variables<<<1, 3, 12>>>();
  wait_for_clock<<<1, 1>>>((int *)shapes);
  cudaDeviceSynchronize();
  printf("%d\n", result);
  cudaFree(shapes);
}
