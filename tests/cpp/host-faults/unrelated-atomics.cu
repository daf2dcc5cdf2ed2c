// expect errors: race
// expect message: host thread
#include <atomic>
#include <thread>

std::atomic<int> first, second, only_read;

int main() {
  int *total;
  cudaMallocManaged(&total, 4);
  std::thread one([=] { first++, *total = only_read; }), other([=] { second++, *total = only_read + 1; });
  one.join(), other.join();
  cudaFree(total);
}
