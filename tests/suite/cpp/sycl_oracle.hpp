// What the generated cases share. They have a thousand launches, so one kernel serves them all.
#include <sycl/sycl.hpp>
using namespace sycl;

enum class Mode { read, write, read_write, no_init };

struct Use {
  buffer<unsigned> &target;
  Mode mode;
};

// Only the accessor of its mode is bound to a buffer.
struct Argument {
  Mode mode;
  accessor<unsigned, 1, access_mode::read> in;
  accessor<unsigned, 1, access_mode::write> out;
  accessor<unsigned, 1, access_mode::read_write> both;
};

struct Work {
  unsigned number;
  std::initializer_list<Use> uses;

  void operator()(handler &h) const {
    Argument arguments[3] = {};
    unsigned count = 0;
    for (auto [target, mode] : uses) {
      Argument &a = arguments[count++];
      a.mode = mode;
      if (mode == Mode::read) a.in = accessor{target, h, read_only};
      if (mode == Mode::write) a.out = accessor{target, h, write_only};
      if (mode == Mode::no_init) a.out = accessor{target, h, write_only, no_init};
      if (mode == Mode::read_write) a.both = accessor{target, h, read_write};
    }
    h.parallel_for(16, [arguments, count, number = number](id<1> i) {
      unsigned sum = number + i[0];
      for (const Argument &a : std::span(arguments, count))
        sum += a.mode == Mode::read ? a.in[i] : a.mode == Mode::read_write ? a.both[i] : 0;
      for (unsigned place = 0; place < count; place++) {
        const Argument &a = arguments[place];
        if (a.mode == Mode::read_write) a.both[i] = a.both[i] * 17 + sum + place;
        if (a.mode == Mode::write || a.mode == Mode::no_init) a.out[i] = sum * 31 + place;
      }
    });
  }
};

void show(const host_accessor<unsigned, 1, access_mode::read> &values) {
  for (int i = 0; i < 16; i++) printf("%s%u%s", i ? ", " : "[", values[i], i < 15 ? "" : "]\n");
}

const unsigned *filled(unsigned value) { return std::fill_n(new unsigned[16], 16, value) - 16; }

// Optimising the cases would take longer than all the rest.
#pragma clang optimize off
