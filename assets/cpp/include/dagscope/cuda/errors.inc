// Error codes, their names and their strings.

enum EITHER(cudaError, hipError_t) : int {
#define DAGSCOPE_ERROR(number, cuda, hip, text) EITHER(cuda, hip) = number,
#include "error_list.inc"
#undef DAGSCOPE_ERROR
};
typedef EITHER(cudaError, hipError_t) GPU(Error_t);

CALL(GetLastError)();
CALL(PeekAtLastError)();

__host__ __device__ inline const char *GPU(GetErrorName)(GPU(Error_t) error) {
  switch (error) {
#define DAGSCOPE_ERROR(number, cuda, hip, text)                                                                        \
  case number: return EITHER(#cuda, #hip);
#include "error_list.inc"
#undef DAGSCOPE_ERROR
  }
  return EITHER("unrecognized error code", "hipErrorUnknown");
}

__host__ __device__ inline const char *GPU(GetErrorString)(GPU(Error_t) error) {
  switch (error) {
#define DAGSCOPE_ERROR(number, cuda, hip, text)                                                                        \
  case number: return text;
#include "error_list.inc"
#undef DAGSCOPE_ERROR
  }
  return EITHER("unrecognized error code", "unknown error");
}
