// expect errors: none
// expect output: its own
#include <helper_cuda.h>

int main() { puts(WHOSE); }
