//! Bank conflicts
//! On an NVIDIA GPU, local memory has 32 banks, and each word lies in the next one. Work-items that want different words of one bank take turns.
//!
//! A whole column of this tile is in one bank. Spread it over all of them.
//@ show launch
//@ goal conflicts <= 0
//@ goal same output, work, memory, devices: Keep the job and the machine as they are
//@ goal keeps "= tile[x][y]": Still go through the tile
//@ hint With one spare word in each row, a column steps through the banks.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr int n = 32;

int main() {
  sycl::queue q;
  int *m = sycl::malloc_shared<int>(n * n, q);
  sycl::nd_range<2> grid{{n, n}, {n, n}};
  /// A sub-group writes a row of the tile in one pass, but reads a column in 32.
  //@ start
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int, 2> tile{{n, n}, h};
    h.parallel_for<class turn>(grid, [=](auto it) {
      int y = it.get_local_id(0);
      int x = it.get_local_id(1);
      tile[y][x] = y * n + x;
      sycl::group_barrier(it.get_group());
      m[y * n + x] = tile[x][y];
    });
  });
  q.wait();
  std::cout << m[1] << "\n";
  sycl::free(m, q);
}
