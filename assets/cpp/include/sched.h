// Courses print which core a thread is on. There is one.
#pragma once

#include_next <sched.h>

static inline int sched_getcpu(void) { return 0; }
