// POSIX threads, on which the C++ library builds its own. Threads change only at a call into Dagscope or in a loop, so
// the code between needs no atomics.

#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdlib.h>

using dagscope::most_keys;
using dagscope::thread_state;

struct dagscope::ThreadExit {
  void (*destroy)(void *);
  void *object;
  ThreadExit *earlier;
};

namespace {

struct Thread {
  void *(*body)(void *);
  // The body's argument, and then its result.
  void *value;
  uint32_t id;
};

// The standard's types are kept for their size, and a zeroed one is ready for use.
struct Mutex {
  uint32_t word;
  int kind;
  unsigned depth;
  pthread_t holder;
};

struct Barrier {
  uint32_t word, expected, arrived, round;
};

// Readers and a writer, or a semaphore's count.
struct Counter {
  uint32_t word;
  int count;
};

template <typename Ours, typename Standard> Ours &as(Standard *object) {
  static_assert(sizeof(Ours) <= sizeof(Standard));
  return *reinterpret_cast<Ours *>(object);
}

template <typename T> T *make(T value) {
  return &(*static_cast<T *>(dagscope_heap_allocate(sizeof(T), alignof(T))) = value);
}

constexpr uint64_t no_deadline = UINT64_MAX;

uint64_t nanoseconds(const timespec *time) {
  constexpr int64_t second = 1'000'000'000;
  if (time->tv_sec >= INT64_MAX / second) return no_deadline;
  return time->tv_sec < 0 ? 0 : time->tv_sec * second + time->tv_nsec;
}

unsigned key_count;
void (*key_destructors[most_keys])(void *);

void destroy_thread_locals() {
  while (dagscope::ThreadExit *next = thread_state().exits) {
    thread_state().exits = next->earlier;
    next->destroy(next->object);
    dagscope_heap_free(next);
  }
}

void run_thread(void *handle) {
  auto &thread = *static_cast<Thread *>(handle);
  dagscope::ThreadState &state = thread_state();
  state.handle = handle;
  thread.value = thread.body(thread.value);
  destroy_thread_locals();
  for (unsigned key = 0; key < key_count; key++) {
    void *value = state.values[key];
    state.values[key] = nullptr;
    if (value && key_destructors[key]) key_destructors[key](value);
  }
}

// Waits until `may_go` holds of the count, or gives up at once. Then adds `change` to it.
template <typename Test> bool count_when(Counter &counter, Test may_go, int change, bool waits) {
  dagscope_mutex_lock(&counter.word);
  while (waits && !may_go(counter.count)) dagscope_condition_wait(&counter, &counter.word, no_deadline);
  const bool goes = may_go(counter.count);
  if (goes) counter.count += change;
  if (goes && !waits) dagscope_condition_notify(&counter, true);
  dagscope_mutex_unlock(&counter.word);
  return goes;
}

constexpr auto always = [](int) { return true; };
constexpr auto has_no_writer = [](int count) { return count >= 0; };
constexpr auto is_unused = [](int count) { return count == 0; };
constexpr auto is_positive = [](int count) { return count > 0; };

// For what runs once. It polls, so that the usual case, in which nobody waits, needs no call into Dagscope.
template <typename T> bool claim(volatile T &state, T running) {
  while (state == running) sched_yield();
  dagscope_use_atomic(&state, false);
  if (state != 0) return false;
  state = running;
  return true;
}

template <typename T> void publish(volatile T &state, T value) {
  dagscope_use_atomic(&state, true);
  state = value;
}

} // namespace

DAGSCOPE_REPLACEMENT int pthread_create(pthread_t *out, const pthread_attr_t *attributes, void *(*body)(void *),
                                        void *argument) {
  size_t stack_bytes = 0;
  if (attributes) pthread_attr_getstacksize(attributes, &stack_bytes);
  Thread *thread = make(Thread{body, argument, 0});
  *out = reinterpret_cast<pthread_t>(thread);
  thread->id = dagscope_thread_start(run_thread, thread, stack_bytes);
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_join(pthread_t handle, void **result) {
  auto *thread = reinterpret_cast<Thread *>(handle);
  dagscope_thread_join(thread->id);
  if (result) *result = thread->value;
  dagscope_heap_free(thread);
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_detach(pthread_t) { return 0; }

extern "C" pthread_t pthread_self() {
  return reinterpret_cast<pthread_t>(thread_state().handle ? thread_state().handle : &thread_state());
}

DAGSCOPE_REPLACEMENT int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
  if (key_count == most_keys) return EAGAIN;
  key_destructors[key_count] = destroy;
  *key = key_count++;
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_key_delete(pthread_key_t key) {
  key_destructors[key % most_keys] = nullptr;
  return 0;
}

DAGSCOPE_REPLACEMENT void *pthread_getspecific(pthread_key_t key) { return thread_state().values[key % most_keys]; }

DAGSCOPE_REPLACEMENT int pthread_setspecific(pthread_key_t key, const void *value) {
  thread_state().values[key % most_keys] = const_cast<void *>(value);
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
  int kind = PTHREAD_MUTEX_NORMAL;
  if (attributes) pthread_mutexattr_gettype(attributes, &kind);
  as<Mutex>(mutex) = {0, kind, 0, 0};
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_mutex_destroy(pthread_mutex_t *) { return 0; }

static int take(Mutex &mutex, bool waits) {
  const bool is_held = mutex.kind != PTHREAD_MUTEX_NORMAL && mutex.holder == pthread_self();
  if (is_held && mutex.kind == PTHREAD_MUTEX_ERRORCHECK) return waits ? EDEADLK : EBUSY;
  if (is_held) {
    mutex.depth++;
    return 0;
  }
  if (waits) {
    dagscope_mutex_lock(&mutex.word);
  } else if (!dagscope_mutex_try_lock(&mutex.word)) {
    sched_yield();
    return EBUSY;
  }
  if (mutex.kind != PTHREAD_MUTEX_NORMAL) mutex.holder = pthread_self();
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_mutex_lock(pthread_mutex_t *mutex) { return take(as<Mutex>(mutex), true); }
DAGSCOPE_REPLACEMENT int pthread_mutex_trylock(pthread_mutex_t *mutex) { return take(as<Mutex>(mutex), false); }

DAGSCOPE_REPLACEMENT int pthread_mutex_unlock(pthread_mutex_t *standard) {
  auto &mutex = as<Mutex>(standard);
  if (mutex.kind != PTHREAD_MUTEX_NORMAL && mutex.holder != pthread_self()) return EPERM;
  if (mutex.depth > 0) {
    mutex.depth--;
  } else {
    mutex.holder = 0;
    dagscope_mutex_unlock(&mutex.word);
  }
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *) { return 0; }
DAGSCOPE_REPLACEMENT int pthread_cond_destroy(pthread_cond_t *) { return 0; }

DAGSCOPE_REPLACEMENT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *standard,
                                                const timespec *deadline) {
  auto &mutex = as<Mutex>(standard);
  const pthread_t holder = mutex.holder;
  const bool was_notified =
      dagscope_condition_wait(condition, &mutex.word, deadline ? nanoseconds(deadline) : no_deadline);
  mutex.holder = holder;
  return was_notified ? 0 : ETIMEDOUT;
}

DAGSCOPE_REPLACEMENT int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  return pthread_cond_timedwait(condition, mutex, nullptr);
}

DAGSCOPE_REPLACEMENT int pthread_cond_signal(pthread_cond_t *condition) {
  dagscope_condition_notify(condition, false);
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_cond_broadcast(pthread_cond_t *condition) {
  dagscope_condition_notify(condition, true);
  return 0;
}

DAGSCOPE_REPLACEMENT int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *,
                                              unsigned count) {
  as<Barrier>(barrier) = {0, count, 0, 0};
  return count == 0 ? EINVAL : 0;
}

DAGSCOPE_REPLACEMENT int pthread_barrier_destroy(pthread_barrier_t *) { return 0; }

DAGSCOPE_REPLACEMENT int pthread_barrier_wait(pthread_barrier_t *standard) {
  auto &barrier = as<Barrier>(standard);
  dagscope_mutex_lock(&barrier.word);
  const uint32_t round = barrier.round;
  const bool is_last = ++barrier.arrived == barrier.expected;
  if (is_last) {
    barrier.arrived = 0;
    barrier.round++;
    dagscope_condition_notify(&barrier, true);
  }
  while (barrier.round == round) dagscope_condition_wait(&barrier, &barrier.word, no_deadline);
  dagscope_mutex_unlock(&barrier.word);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// The count is that of the readers, or -1 for a writer.
DAGSCOPE_REPLACEMENT int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
  return count_when(as<Counter>(lock), has_no_writer, 1, true) ? 0 : EBUSY;
}

DAGSCOPE_REPLACEMENT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) {
  return count_when(as<Counter>(lock), has_no_writer, 1, false) ? 0 : EBUSY;
}

DAGSCOPE_REPLACEMENT int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
  return count_when(as<Counter>(lock), is_unused, -1, true) ? 0 : EBUSY;
}

DAGSCOPE_REPLACEMENT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) {
  return count_when(as<Counter>(lock), is_unused, -1, false) ? 0 : EBUSY;
}

DAGSCOPE_REPLACEMENT int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
  count_when(as<Counter>(lock), always, as<Counter>(lock).count < 0 ? 1 : -1, false);
  return 0;
}

DAGSCOPE_REPLACEMENT int sem_init(sem_t *semaphore, int, unsigned count) {
  as<Counter>(semaphore) = {0, static_cast<int>(count)};
  return 0;
}

DAGSCOPE_REPLACEMENT int sem_destroy(sem_t *) { return 0; }
DAGSCOPE_REPLACEMENT int sem_post(sem_t *semaphore) { return count_when(as<Counter>(semaphore), always, 1, false) - 1; }

DAGSCOPE_REPLACEMENT int sem_wait(sem_t *semaphore) {
  return count_when(as<Counter>(semaphore), is_positive, -1, true) - 1;
}

DAGSCOPE_REPLACEMENT int sem_trywait(sem_t *semaphore) {
  if (count_when(as<Counter>(semaphore), is_positive, -1, false)) return 0;
  errno = EAGAIN;
  return -1;
}

DAGSCOPE_REPLACEMENT int pthread_once(pthread_once_t *state, void (*body)()) {
  if (claim<pthread_once_t>(*state, 1)) {
    body();
    publish<pthread_once_t>(*state, 2);
  }
  return 0;
}

// What std::call_once calls until the state is all ones.
void call_once(volatile uintptr_t &state, void *argument,
               void (*body)(void *)) asm("_ZNSt3__211__call_onceERVmPvPFvS2_E");

void call_once(volatile uintptr_t &state, void *argument, void (*body)(void *)) {
  if (!claim<uintptr_t>(state, 1)) return;
  try {
    body(argument);
  } catch (...) {
    publish<uintptr_t>(state, 0);
    throw;
  }
  publish<uintptr_t>(state, UINTPTR_MAX);
}

// What std::barrier keeps outside its header.
struct Arrivals {
  const ptrdiff_t *expected;
  ptrdiff_t count;
};

Arrivals *new_arrivals(ptrdiff_t &expected) asm("_ZNSt3__234__construct_barrier_algorithm_baseERl");
bool arrive(Arrivals *arrivals,
            uint8_t phase) asm("_ZNSt3__231__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh");
void free_arrivals(Arrivals *arrivals) asm(
    "_ZNSt3__232__destroy_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseE");

Arrivals *new_arrivals(ptrdiff_t &expected) { return make(Arrivals{&expected, 0}); }
void free_arrivals(Arrivals *arrivals) { dagscope_heap_free(arrivals); }

// True for the last thread of a phase.
bool arrive(Arrivals *arrivals, uint8_t) {
  dagscope_use_atomic(arrivals, true);
  if (++arrivals->count < *arrivals->expected) return false;
  arrivals->count = 0;
  return true;
}

extern "C" {

// A static variable's guard has its lowest bit set once the variable is made.
int __cxa_guard_acquire(uint32_t *guard) { return claim<uint32_t>(*guard, 2); }
void __cxa_guard_release(uint32_t *guard) { publish<uint32_t>(*guard, 1); }
void __cxa_guard_abort(uint32_t *guard) { publish<uint32_t>(*guard, 0); }

// The destructor of a thread_local.
int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *) {
  if (!thread_state().handle) atexit(destroy_thread_locals);
  thread_state().exits = make(dagscope::ThreadExit{destroy, object, thread_state().exits});
  return 0;
}
}
