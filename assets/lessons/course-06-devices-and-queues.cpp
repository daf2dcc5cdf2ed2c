//! Devices and queues
//! A queue carries commands to one device. An in-order queue runs them one after another, and any other as it likes.
//@ show program
#include <sycl/sycl.hpp>
#include <iostream>

int main() {
  using sycl::property::queue::in_order;
  /// This queue keeps its commands in order.
  sycl::queue ordered{in_order{}};
  /// This one, on the same device, does not.
  sycl::queue loose{ordered.get_context(),
                    ordered.get_device()};
  ordered.single_task<class first>([] {});
  /// It follows `first`, because the queue is in order.
  ordered.single_task<class second>([] {});
  loose.single_task<class left>([] {});
  /// Two commands in the other queue.
  //@ predict dependencies
  loose.single_task<class right>([] {});
  /// A wait covers only its own queue.
  loose.wait();
  ordered.wait();
}
