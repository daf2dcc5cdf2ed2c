// expect errors: none
// expect output: the host function ran
#include <cstdio>

volatile bool done;

int main() {
  cudaLaunchHostFunc(0, [](void *) { done = true; }, nullptr);
  while (!done) {}
  puts("the host function ran");
}
