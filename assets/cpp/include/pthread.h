// The C library hides what it lacks. With these declared, a helper that is never called may still mention them.
#pragma once

#include_next <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((noreturn)) void pthread_exit(void *result);
int pthread_cancel(pthread_t thread);
#ifdef __cplusplus
}
#endif
