// expect errors: crash
// expect message: line 7 writes through a null pointer
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [7]
int main() {
  int *p = nullptr;
  int i = 3;
  p[i] = 1;
}
