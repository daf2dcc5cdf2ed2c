// The loops of the plain kernel in product.cu, for Valgrind.
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  int n = count > 1 ? atoi(arguments[1]) : 512;
  float *a = malloc(n * n * sizeof(float)), *b = malloc(n * n * sizeof(float)), *c = malloc(n * n * sizeof(float));
  for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
  double total = 0;
  for (int i = 0; i < n * n; i++) total += c[i];
  printf("%.0f\n", total);
  free(a), free(b), free(c);
}
