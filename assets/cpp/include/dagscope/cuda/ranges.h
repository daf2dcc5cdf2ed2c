// Named stretches and moments of the host's time, which NVTX and ROCTX both put on the timeline.
#pragma once

#define DAGSCOPE_RANGE_CALL(name) extern "C" __attribute__((import_module("dagscope"), import_name(name)))

// These two nest within a thread, and give the range's depth. A pop with nothing open gives -1.
DAGSCOPE_RANGE_CALL("range_push") int __dagscope_range_push(const char *name);
DAGSCOPE_RANGE_CALL("range_pop") int __dagscope_range_pop();
DAGSCOPE_RANGE_CALL("range_start") unsigned __dagscope_range_start(const char *name);
DAGSCOPE_RANGE_CALL("range_end") int __dagscope_range_end(unsigned range);
DAGSCOPE_RANGE_CALL("range_mark") int __dagscope_range_mark(const char *name);
