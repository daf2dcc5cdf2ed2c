// ROCTX's ranges and marks.
#pragma once

#include <dagscope/cuda/ranges.h>
#include <stdint.h>

typedef uint64_t roctx_range_id_t;

inline int roctxRangePushA(const char *name) { return __dagscope_range_push(name); }
inline int roctxRangePush(const char *name) { return __dagscope_range_push(name); }
inline int roctxRangePop() { return __dagscope_range_pop(); }
inline roctx_range_id_t roctxRangeStartA(const char *name) { return __dagscope_range_start(name); }
inline roctx_range_id_t roctxRangeStart(const char *name) { return __dagscope_range_start(name); }
inline void roctxRangeStop(roctx_range_id_t range) { __dagscope_range_end((unsigned)range); }
inline void roctxMarkA(const char *name) { __dagscope_range_mark(name); }
inline void roctxMark(const char *name) { __dagscope_range_mark(name); }
