// expect errors: crash
// expect message: the stack overflowed
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [4]
int deeper(int n) { return n < 0 ? 0 : deeper(n + 1) ^ deeper(n + 2); }
int main() { return deeper(0); }
