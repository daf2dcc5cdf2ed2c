// expect errors: out_of_bounds
// expect message: 4 GiB wraps round to 0
#include <cstdlib>

int main(int count, char **) {
  int elements = count << 30;
  volatile float *x = (float *)malloc(elements * sizeof(float));
  x[0] = 1;
}
