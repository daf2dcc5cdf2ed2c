// expect errors: crash
// expect message: divided by zero
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [5]
int main(int argc, char **) {
  return 7 / (argc - 1);
}
