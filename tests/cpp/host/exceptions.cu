// expect errors: none
#include <exception>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

struct Noisy {
  const char *name;
  ~Noisy() { std::cout << name << " dies with " << std::uncaught_exceptions() << " in flight\n"; }
};
struct Tagged { int tag = 7; virtual ~Tagged() = default; };
struct Failure : Tagged, std::runtime_error {
  Failure() : std::runtime_error("failure") {}
  ~Failure() { std::cout << "the exception dies\n"; }
};
struct Other : Tagged {};

void fail(int depth) {
  Noisy noisy{depth ? "outer" : "inner"};
  if (depth == 0) throw Failure();
  fail(depth - 1);
}

void classify(const std::function<void()> &action) {
  try { action(); }
  catch (int number) { std::cout << "int " << number << '\n'; }
  catch (const char *text) { std::cout << "text " << text << '\n'; }
  catch (std::string text) { std::cout << "string " << text << '\n'; }
  catch (const std::out_of_range &) { std::cout << "out of range\n"; }
  catch (const std::bad_cast &) { std::cout << "bad cast\n"; }
  catch (const std::exception &error) { std::cout << "exception " << error.what() << '\n'; }
  catch (...) { std::cout << "something\n"; }
}

int main() {
  classify([] { throw 1; });
  classify([] { throw "two"; });
  classify([] { throw std::string("three"); });
  classify([] { throw 4.0; });
  classify([] { std::vector<int>(2).at(5); });
  classify([] { Other other; Tagged &base = other; dynamic_cast<Failure &>(base); });
  classify([] { try { fail(1); } catch (Tagged &tagged) { std::cout << "tag " << tagged.tag << '\n'; throw; } });

  std::exception_ptr kept;
  try { throw Failure(); } catch (...) { kept = std::current_exception(); }
  classify([&] { std::rethrow_exception(kept); });
  std::cout << "still kept\n";
  kept = std::make_exception_ptr(std::logic_error("made"));
  classify([&] { std::rethrow_exception(kept); });
  classify([] {
    try {
      try { throw 5; } catch (...) { std::throw_with_nested(std::runtime_error("wrapper")); }
    } catch (const std::exception &error) { std::rethrow_if_nested(error); }
  });

  // Catching must give the stack back.
  int caught = 0;
  for (int i = 0; i < 3000; i++) {
    try { [](int i) __attribute__((noinline)) { volatile char room[8192]; room[i] = 1; throw i; }(i); } catch (int) { caught++; }
  }
  std::ofstream("log.txt") << caught << " caught";
  std::map<std::string, int> counts;
  int count;
  std::string word;
  std::ifstream("log.txt") >> count >> word;
  counts[word] = count;
  std::cout << counts.at("caught") << std::endl;
}
