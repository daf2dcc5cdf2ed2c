// expect errors: none
// expect no finding: leak
// expect report: [c["memory"] for c in r["commands"] if c["kind"] == "alloc"] == ["kept.data", "d_a", "pair[1]", "grid.rows[1][0]", "parts[0]", "parts[1]", "data", "viaHelper"]
#include <memory>
#include <vector>

struct Grid { int size; double *rows[2][2]; };
struct Array {
  short *data;
  Array() { cudaMalloc(&data, 64); }
  ~Array() { cudaFree(data); }
} kept;

void allocate(void **out) { cudaMalloc(out, 64); }

int main() {
  float *d_a, *pair[2];
  Grid grid;
  cudaMalloc(&d_a, 64);
  cudaMalloc((void **)&pair[1], 64);
  cudaMalloc(&grid.rows[1][0], 64);
  std::vector<int *> parts(2);
  for (int i = 0; i < 2; i++) cudaMalloc(&parts[i], 64);
  auto owned = std::make_unique<Array>();
  long long *viaHelper;
  allocate((void **)&viaHelper);
  for (void *p : std::vector<void *>{d_a, pair[1], grid.rows[1][0], parts[0], parts[1], viaHelper}) cudaFree(p);
}
