//! RAW, WAR and WAW
//! Two commands that use one buffer are ordered if either of them writes it. Two that only read it are not.
//@ show runtime
#include <sycl/sycl.hpp>
#include <iostream>

using sycl::handler, sycl::accessor;

int main() {
  sycl::queue q;
  sycl::buffer<int> x{1}, a{1}, b{1};
  /// `put` writes `x`.
  q.submit([&](handler &h) {
    accessor to{x, h, sycl::write_only};
    h.single_task<class put>([=] { to[0] = 1; });
  });
  /// Read after write: `left` must see what `put` wrote.
  q.submit([&](handler &h) {
    accessor from{x, h, sycl::read_only};
    accessor to{a, h, sycl::write_only};
    h.single_task<class left>(
        [=] { to[0] = from[0]; });
  });
  /// A second reader of `x`.
  //@ predict dependencies
  q.submit([&](handler &h) {
    accessor from{x, h, sycl::read_only};
    accessor to{b, h, sycl::write_only};
    h.single_task<class right>(
        [=] { to[0] = from[0]; });
  });
  /// `redo` writes `x` again. It must not overtake those that read it, nor the first write.
  //@ predict dependencies
  q.submit([&](handler &h) {
    accessor to{x, h, sycl::write_only};
    h.single_task<class redo>([=] { to[0] = 2; });
  });
  q.wait();
}
