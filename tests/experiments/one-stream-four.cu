#include "timing.h"

__global__ void nap() { for (int i = 0; i < 10; i++) __nanosleep(50000); }

int main() {
  cudaStream_t streams[4];
  for (auto &stream : streams) cudaStreamCreate(&stream);
  compare([&] { for (int i = 0; i < 4; i++) nap<<<1, 32, 0, streams[0]>>>(); },
          [&] { for (auto stream : streams) nap<<<1, 32, 0, stream>>>(); });
}
