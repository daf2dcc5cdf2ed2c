// The C library hides what it lacks. With these declared, a helper that is never called may still mention them.
#pragma once

#include_next <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif
pid_t fork(void);
pid_t getppid(void);
uid_t getuid(void);
int execv(const char *path, char *const arguments[]);
int execvp(const char *name, char *const arguments[]);
int dup2(int from, int to);
#ifdef __cplusplus
}
#endif
