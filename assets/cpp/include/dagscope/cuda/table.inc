// The table of calls, which each language includes once. The includer defines DAGSCOPE_PREFIX as its prefix in quotes,
// DAGSCOPE_SPELL(Name) as that prefix and the name, and DAGSCOPE_EITHER(cuda, hip) as its choice of two names.
// Each call is an import of its own name, and its rules are in `src/guest/cuda`.

// A program may have macros of these names.
#pragma push_macro("GPU")
#pragma push_macro("CALL")
#pragma push_macro("EITHER")
#undef GPU
#undef CALL
#undef EITHER
#define GPU(name) DAGSCOPE_SPELL(name)
#define CALL(name) DAGSCOPE_CALL(DAGSCOPE_PREFIX #name) GPU(Error_t) GPU(name)
#define EITHER(cuda, hip) DAGSCOPE_EITHER(cuda, hip)

// clang-format off
#include "errors.inc"
#include "devices.inc"
#include "streams.inc"
#include "memory.inc"
#include "kernels.inc"
#include "graphs.inc"
// clang-format on

#pragma pop_macro("GPU")
#pragma pop_macro("CALL")
#pragma pop_macro("EITHER")
#undef DAGSCOPE_PREFIX
#undef DAGSCOPE_SPELL
#undef DAGSCOPE_EITHER
