// expect errors: crash
// expect message: function pointer
// expect report: [f["line"] for f in r["findings"] if f["severity"] == "error"] == [6]
void (*volatile callback)(int);
int main() {
  callback(1);
}
