// The primitives that every kernel is built on, in CUDA, HIP and SYCL alike. None has a body: Dagscope puts its own
// code in their place when it prepares a kernel. They mean nothing on the host.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define DAGSCOPE_PRIMITIVE __attribute__((device, import_module("dagscope"), nothrow))
#else
#define DAGSCOPE_PRIMITIVE __attribute__((import_module("dagscope"), nothrow))
#endif

// One bit for each lane of a warp. Lanes that have returned, or that a last partial warp lacks, are ignored.
typedef unsigned long long dagscope_lanes;
// In place of a mask: whichever lanes of the warp come to this call together.
#define DAGSCOPE_LANES_HERE 0ull

enum dagscope_scope { DAGSCOPE_SCOPE_BLOCK, DAGSCOPE_SCOPE_DEVICE };

enum dagscope_reduction {
  DAGSCOPE_SUM,
  DAGSCOPE_SIGNED_MIN,
  DAGSCOPE_SIGNED_MAX,
  DAGSCOPE_UNSIGNED_MIN,
  DAGSCOPE_UNSIGNED_MAX,
  DAGSCOPE_AND,
  DAGSCOPE_OR,
  DAGSCOPE_XOR,
};

extern "C" {

// Axis 0 is x, which varies fastest. Axis 3 gives the position in the whole block or grid, or the product of the sizes.
DAGSCOPE_PRIMITIVE __attribute__((const)) unsigned dagscope_thread_index(unsigned axis);
DAGSCOPE_PRIMITIVE __attribute__((const)) unsigned dagscope_block_index(unsigned axis);
DAGSCOPE_PRIMITIVE __attribute__((const)) unsigned dagscope_block_size(unsigned axis);
DAGSCOPE_PRIMITIVE __attribute__((const)) unsigned dagscope_grid_size(unsigned axis);
DAGSCOPE_PRIMITIVE __attribute__((const)) unsigned dagscope_warp_size(void);

// The shared memory whose size the launch gave.
DAGSCOPE_PRIMITIVE __attribute__((const)) void *dagscope_dynamic_shared(void);
// 32 KiB for each block, for the headers' own use. It is not checked, not counted and not zeroed.
DAGSCOPE_PRIMITIVE __attribute__((const)) void *dagscope_block_scratch(void);

// Waits for the threads of the block that have not returned. Gives how many of them voted other than 0.
DAGSCOPE_PRIMITIVE __attribute__((convergent, nomerge)) unsigned dagscope_barrier(unsigned vote);
// Waits for the whole grid, which only a cooperative launch may do.
DAGSCOPE_PRIMITIVE __attribute__((convergent)) void dagscope_grid_barrier(void);

// Each of these waits for the lanes named, and orders their memory accesses.
// The value of lane `from`, or the caller's own if that lane takes no part.
DAGSCOPE_PRIMITIVE __attribute__((convergent)) unsigned long long
dagscope_shuffle(dagscope_lanes lanes, unsigned long long value, unsigned from);
// The lanes that voted other than 0. With the result unused, it is a warp's barrier.
DAGSCOPE_PRIMITIVE __attribute__((convergent)) dagscope_lanes dagscope_ballot(dagscope_lanes lanes, unsigned vote);
// The lanes whose value equals the caller's.
DAGSCOPE_PRIMITIVE __attribute__((convergent)) dagscope_lanes dagscope_match(dagscope_lanes lanes,
                                                                             unsigned long long value);
DAGSCOPE_PRIMITIVE __attribute__((convergent)) unsigned dagscope_reduce(dagscope_lanes lanes, unsigned value,
                                                                        dagscope_reduction how);

// An atomic operation on 1, 2, 4 or 8 bytes is a `begin`, which gives their value, and then one `commit` of the new
// value, or none for a load. No other thread runs between the two. None of them orders other memory: a release is a
// fence and then the operation, and an acquire needs nothing more.
DAGSCOPE_PRIMITIVE unsigned long long dagscope_atomic_begin(const volatile void *address, unsigned bytes);
DAGSCOPE_PRIMITIVE void dagscope_atomic_commit(volatile void *address, unsigned bytes, unsigned long long value);
// The same for an integer sum, minimum, maximum or bitwise operation, which a GPU does faster.
DAGSCOPE_PRIMITIVE void dagscope_atomic_commit_sum(volatile void *address, unsigned bytes, unsigned long long value);
DAGSCOPE_PRIMITIVE void dagscope_fence(dagscope_scope scope);

// A kernel may also call `printf`, `assert`, `malloc` and `free` under their usual names.
DAGSCOPE_PRIMITIVE void dagscope_device_print(const char *text, unsigned bytes);
DAGSCOPE_PRIMITIVE void dagscope_device_sleep(unsigned nanoseconds);
// Simulated cycles. Each reading takes some time, so a loop that waits for the clock ends.
DAGSCOPE_PRIMITIVE void dagscope_device_clock(long long *cycles);
}
