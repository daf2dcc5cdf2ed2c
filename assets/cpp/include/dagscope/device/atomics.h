// The atomic functions. Each gives the value that it found.
#pragma once

#include "warps.h"

namespace dagscope {
template <typename T> DAGSCOPE_DEVICE T from_bits(unsigned long long bits) {
  T value;
  __builtin_memcpy(static_cast<void *>(&value), &bits, sizeof(T));
  return value;
}

template <typename T> DAGSCOPE_DEVICE T begin_atomic(const T *address) {
  return from_bits<T>(dagscope_atomic_begin(address, sizeof(T)));
}

template <typename T> DAGSCOPE_DEVICE void commit_atomic(T *address, T value, bool combines) {
  if (combines && __is_integral(T)) {
    dagscope_atomic_commit_sum(address, sizeof(T), bits_of(value));
  } else {
    dagscope_atomic_commit(address, sizeof(T), bits_of(value));
  }
}

// Keeps a parameter from deciding `T`, so that the address alone does.
template <typename T> struct same {
  using type = T;
};
} // namespace dagscope

// They are templates so that a program may still define an overload of its own, as older ones do for `double`.
#define DAGSCOPE_ATOMIC_NAMED(name, combines, result)                                                                  \
  template <typename T> DAGSCOPE_DEVICE T name(T *address, typename dagscope::same<T>::type value) {                   \
    T old = dagscope::begin_atomic(address);                                                                           \
    dagscope::commit_atomic<T>(address, result, combines);                                                             \
    return old;                                                                                                        \
  }
#define DAGSCOPE_ATOMIC(name, combines, result)                                                                        \
  DAGSCOPE_ATOMIC_NAMED(name, combines, result)                                                                        \
  DAGSCOPE_ATOMIC_NAMED(name##_block, combines, result)                                                                \
  DAGSCOPE_ATOMIC_NAMED(name##_system, combines, result)

DAGSCOPE_ATOMIC(atomicAdd, true, old + value)
DAGSCOPE_ATOMIC(atomicSub, true, old - value)
DAGSCOPE_ATOMIC(atomicExch, false, value)
DAGSCOPE_ATOMIC(atomicMin, true, value < old ? value : old)
DAGSCOPE_ATOMIC(atomicMax, true, old < value ? value : old)
DAGSCOPE_ATOMIC(atomicInc, true, old >= value ? 0 : old + 1)
DAGSCOPE_ATOMIC(atomicDec, true, old == 0 || old > value ? value : old - 1)
DAGSCOPE_ATOMIC(atomicAnd, true, (old & value))
DAGSCOPE_ATOMIC(atomicOr, true, old | value)
DAGSCOPE_ATOMIC(atomicXor, true, old ^ value)
#ifdef __HIP_PLATFORM_AMD__
DAGSCOPE_ATOMIC_NAMED(safeAtomicAdd, true, old + value)
DAGSCOPE_ATOMIC_NAMED(unsafeAtomicAdd, true, old + value)
#endif
#undef DAGSCOPE_ATOMIC
#undef DAGSCOPE_ATOMIC_NAMED

#define DAGSCOPE_COMPARE_AND_SWAP(name)                                                                                \
  template <typename T>                                                                                                \
  DAGSCOPE_DEVICE T name(T *address, typename dagscope::same<T>::type expected,                                        \
                         typename dagscope::same<T>::type value) {                                                     \
    T old = dagscope::begin_atomic(address);                                                                           \
    dagscope::commit_atomic<T>(address, dagscope::bits_of(old) == dagscope::bits_of(expected) ? value : old, false);   \
    return old;                                                                                                        \
  }
DAGSCOPE_COMPARE_AND_SWAP(atomicCAS)
DAGSCOPE_COMPARE_AND_SWAP(atomicCAS_block)
DAGSCOPE_COMPARE_AND_SWAP(atomicCAS_system)
#undef DAGSCOPE_COMPARE_AND_SWAP

// Caches are not simulated, so a hint about them changes nothing.
#define DAGSCOPE_LOAD(name)                                                                                            \
  template <typename T> DAGSCOPE_DEVICE T name(const T *address) { return *address; }
#define DAGSCOPE_STORE(name)                                                                                           \
  template <typename T> DAGSCOPE_DEVICE void name(T *address, typename dagscope::same<T>::type value) {                \
    *address = value;                                                                                                  \
  }
DAGSCOPE_LOAD(__ldg)
DAGSCOPE_LOAD(__ldca)
DAGSCOPE_LOAD(__ldcg)
DAGSCOPE_LOAD(__ldcs)
DAGSCOPE_LOAD(__ldcv)
DAGSCOPE_LOAD(__ldlu)
DAGSCOPE_STORE(__stcg)
DAGSCOPE_STORE(__stcs)
DAGSCOPE_STORE(__stwb)
DAGSCOPE_STORE(__stwt)
#undef DAGSCOPE_LOAD
#undef DAGSCOPE_STORE
