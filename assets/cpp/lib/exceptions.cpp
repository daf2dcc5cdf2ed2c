// C++ exceptions, in the form that Clang lowers them to for engines that have none of their own.
//
// An exception counts its references: one while it unwinds, one for each handler that is running, and one for each
// std::exception_ptr. Nothing here may have a handler of its own, as `noexcept` on a function that calls the program's
// would give it: Clang would then declare a second time what this file defines.

#include "support.h"

#include <exception>
#include <new>
#include <typeinfo>

using Destructor = void *(*)(void *);

namespace dagscope {

// It lies just before the thrown object.
struct alignas(16) Exception {
  const std::type_info *type;
  Destructor destroy;
  // The object as the latest matching clause sees it, which may be one of its bases.
  void *adjusted;
  uint32_t place;
  unsigned references;

  static Exception *of(void *object) { return static_cast<Exception *>(object) - 1; }
  void *object() { return this + 1; }
};

struct Catch {
  Exception *exception;
  Catch *outer;
};

} // namespace dagscope

using dagscope::Catch;
using dagscope::Exception;
using dagscope::thread_state;

// After each call that may throw, Clang's code looks at the first. The second is 0 unless the throw is a longjmp.
extern "C" {
uintptr_t __THREW__;
int __threwValue;
}

namespace {

// Each type's description has a virtual function for this, in the fifth place of its table.
bool catches(const std::type_info *clause, Exception *exception) {
  using Test = bool (*)(const std::type_info *, const std::type_info *, void **);
  Test test = (*reinterpret_cast<const Test *const *>(clause))[4];
  void *adjusted = exception->object();
  if (!test(clause, exception->type, &adjusted)) return false;
  exception->adjusted = adjusted;
  return true;
}

void describe(Exception *exception) {
  const bool is_standard = catches(&typeid(std::exception), exception);
  const char *what = is_standard ? static_cast<std::exception *>(exception->adjusted)->what() : nullptr;
  dagscope_uncaught(exception->type->name(), what, exception->place);
}

[[noreturn]] void unwind(Exception *exception) {
  thread_state().thrown = exception;
  __THREW__ = 1;
  __threwValue = 0;
  dagscope_throw();
}

[[noreturn]] void raise(Exception *exception) {
  dagscope::report_uncaught = describe;
  exception->references++;
  thread_state().uncaught++;
  unwind(exception);
}

void report_termination() {
  if (thread_state().catches) dagscope::report_uncaught(thread_state().catches->exception);
  dagscope_crash("`std::terminate` was called, as it is when a `std::thread` dies without being joined");
}

__attribute__((constructor(101))) void watch_for_termination() { std::set_terminate(report_termination); }

} // namespace

extern "C" {

void *__cxa_allocate_exception(size_t bytes) noexcept {
  return static_cast<Exception *>(dagscope_heap_allocate(sizeof(Exception) + uint64_t{bytes}, 16))->object();
}

void __cxa_free_exception(void *object) noexcept { dagscope_heap_free(Exception::of(object)); }

void __cxa_increment_exception_refcount(void *object) noexcept {
  if (object) Exception::of(object)->references++;
}

void __cxa_decrement_exception_refcount(void *object) {
  if (!object || --Exception::of(object)->references > 0) return;
  if (Destructor destroy = Exception::of(object)->destroy) destroy(object);
  __cxa_free_exception(object);
}

// The standard headers declare it with a type of their own for the result.
Exception *prepare_exception(void *object, std::type_info *type, Destructor destroy) noexcept
    asm("__cxa_init_primary_exception");

Exception *prepare_exception(void *object, std::type_info *type, Destructor destroy) noexcept {
  return &(*Exception::of(object) = {type, destroy, object, dagscope_place(), 0});
}

void throw_exception(void *object, std::type_info *type, Destructor destroy) asm("__cxa_throw");

void throw_exception(void *object, std::type_info *type, Destructor destroy) {
  raise(prepare_exception(object, type, destroy));
}

void __cxa_rethrow() {
  if (!thread_state().catches) std::terminate();
  raise(thread_state().catches->exception);
}

void __cxa_rethrow_primary_exception(void *object) {
  if (object) raise(Exception::of(object));
}

// Goes on unwinding, after a function's destructors have run.
void __resumeException(void *object) { unwind(Exception::of(object)); }

// Dagscope calls this for each clause of a handler, until one gives the thrown object. Null catches anything.
__attribute__((export_name("dagscope_match"))) void *dagscope_match(const std::type_info *clause) {
  dagscope::ThreadState &thread = thread_state();
  if (clause && !catches(clause, thread.thrown)) return nullptr;
  thread.selector = clause;
  return thread.thrown->object();
}

// Clang's code compares these two to pick the clause.
const void *getTempRet0() { return thread_state().selector; }
const void *llvm_eh_typeid_for(const std::type_info *type) { return type; }

void *__cxa_get_exception_ptr(void *object) noexcept { return Exception::of(object)->adjusted; }

void *__cxa_begin_catch(void *object) noexcept {
  dagscope::ThreadState &thread = thread_state();
  auto *begun = static_cast<Catch *>(dagscope_heap_allocate(sizeof(Catch), alignof(Catch)));
  *begun = {Exception::of(object), thread.catches};
  thread.catches = begun;
  thread.uncaught--;
  return Exception::of(object)->adjusted;
}

void __cxa_end_catch() {
  const Catch ended = *thread_state().catches;
  dagscope_heap_free(thread_state().catches);
  thread_state().catches = ended.outer;
  __cxa_decrement_exception_refcount(ended.exception->object());
}

void *__cxa_current_primary_exception() noexcept {
  void *object = thread_state().catches ? thread_state().catches->exception->object() : nullptr;
  __cxa_increment_exception_refcount(object);
  return object;
}

const std::type_info *__cxa_current_exception_type() {
  return thread_state().catches ? thread_state().catches->exception->type : nullptr;
}

unsigned __cxa_uncaught_exceptions() noexcept { return thread_state().uncaught; }
bool __cxa_uncaught_exception() noexcept { return __cxa_uncaught_exceptions() > 0; }

void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }

// Dagscope calls this when an exception leaves a thread.
__attribute__((export_name("dagscope_terminate"))) void dagscope_terminate() {
  __THREW__ = 0;
  __cxa_begin_catch(thread_state().thrown->object());
  std::terminate();
}

// Where the C++ library gives up, as it does on a call of a pure virtual function.
[[noreturn]] void __abort_message(const char *message, ...) { dagscope_crash(message); }
}
