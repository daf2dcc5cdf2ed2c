// expect errors: none
// expect exit status: 3
// expect error output: warning: 2 arguments
//@ args "two words" 42
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Global {
  Global() { puts("constructed"); }
  ~Global() { puts("destroyed"); }
} global;

void goodbye() { printf("no line end"); puts(""); }
int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
long long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(int argc, char **argv) {
  atexit(goodbye);
  fprintf(stderr, "warning: %d arguments\n", argc - 1);
  printf("%s|%d|%s\n", argv[1], atoi(argv[2]), getenv("HOME") ? "an environment" : "no environment");
  int first = rand(), second = rand();
  srand(42);
  printf("%d %d %d\n", first, second, rand());

  int *values = NULL;
  for (int i = 0; i < 1000; i++) {
    values = (int *)realloc(values, (i + 1) * sizeof(int));
    values[i] = i * 7919 % 1000;
  }
  qsort(values, 1000, sizeof(int), ascending);
  printf("%d %d %.4f %Lg %lld\n", values[1], values[999], sqrt(2.0), 1.5L, fibonacci(30));
  free(values);

  for (int length = 0; length < 40; length++) {
    char *text = (char *)calloc(length + 1, 1), *copy = strdup((char *)memset(text, 'x', length));
    if (strlen(copy) != length || strchr(copy, 'y') || strcmp(strcpy(text, copy), copy)) puts("wrong");
    free(text), free(copy);
  }

  FILE *file = fopen("numbers.txt", "w");
  fprintf(file, "%d %f\n", 7, 2.5);
  fclose(file);
  fputs("more", file = fopen("./numbers.txt", "a"));
  fclose(file);
  int whole;
  float part;
  char word[8];
  fscanf(file = fopen("../numbers.txt", "r"), "%d %f %7s", &whole, &part, word);
  fseek(file, 0, SEEK_END);
  printf("%d %g %s %ld\n", whole, part, word, ftell(file));
  int removed = remove("numbers.txt");
  printf("%d %d %d %d\n", removed, !fopen("numbers.txt", "r"), !fopen("/etc/passwd", "r"), getchar());
  exit(3);
}
