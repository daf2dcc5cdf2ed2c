// Linux's `malloc.h` has one function more than the C library's.
#pragma once

#include <stdlib.h>
#include_next <malloc.h>

static inline void *memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
