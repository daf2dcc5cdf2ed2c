// What the copies of a queue share, and the asynchronous errors that wait there.
#pragma once

#include <cstdio>
#include <sycl/runtime/context.hpp>

namespace sycl::detail {

struct queue_state {
  context owner;
  property_list properties;
  async_handler handler;
  exception_list errors = {};
  int references = 0;

  const async_handler &chosen_handler() const { return handler ? handler : inside::state(owner)->handler; }

  void add_error(std::exception_ptr error) { inside::state(errors).push_back(std::move(error)); }

  // A kernel's fault is a finding already, so it need not end a program that has no handler.
  void add_fault(const failure &fault) {
    if (fault.code != 0 && chosen_handler())
      add_error(std::make_exception_ptr(exception(static_cast<errc>(fault.code), fault.message)));
  }

  void report_errors() {
    if (errors.size() == 0) return;
    exception_list reported;
    inside::state(reported).swap(inside::state(errors));
    if (chosen_handler())
      chosen_handler()(std::move(reported));
    else
      end_program(*reported.begin());
  }

  // The specification's default handler. The error leaves a `noexcept` function, so the crash names it.
  static void end_program(const std::exception_ptr &error) noexcept {
    std::fputs("An asynchronous error reached a queue that has no async_handler.\n", stderr);
    std::rethrow_exception(error);
  }

  void retire() noexcept {
    try {
      report_errors();
    } catch (...) {
      std::fputs("An async_handler threw while its queue was being destroyed.\n", stderr);
    }
    dagscope_sycl_queue_release(this);
    delete this;
  }
};

} // namespace sycl::detail
