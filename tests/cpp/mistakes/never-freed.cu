// expect errors: none
// expect finding: leak
// expect message: `lost`
int main() {
  int *lost;
  cudaMalloc(&lost, 256);
}
