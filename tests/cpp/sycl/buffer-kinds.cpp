// expect errors: none
#include <iostream>
#include <list>
#include <memory>
#include <numeric>
#include <sycl/sycl.hpp>
using namespace sycl;

template <class Values> void show(const char *what, const Values &values) {
  std::cout << what << ':';
  for (auto value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

void add(queue &q, buffer<int> &b, int amount) {
  q.submit([&](handler &h) {
    accessor a{b, h};
    h.parallel_for(b.get_range(), [=](id<1> i) { a[i] += amount; });
  });
}

void where_contents_go(queue &q) {
  std::vector<int> plain{1, 2, 3}, kept = plain, elsewhere(3), silent = plain;
  const std::vector<int> constant = plain;
  std::list<int> listed{4, 5, 6}, relisted(3);
  std::shared_ptr<int[]> shared(new int[3]{7, 8, 9});
  auto single = std::make_shared<int>(0);
  {
    buffer a{plain}, b{kept}, c{silent};
    buffer<int> d{constant.data(), 3}, e{listed.begin(), listed.end()}, f{shared, 3}, g{plain.data() + 3, 0};
    int one = 40;
    buffer<int> h{&one, 1};
    b.set_final_data(elsewhere.begin());
    c.set_write_back(false);
    e.set_final_data(relisted.begin());
    h.set_final_data(std::weak_ptr<int>(single));
    for (auto *each : {&a, &b, &c, &d, &e, &f, &h}) add(q, *each, 10);
    show("const source", host_accessor{d, read_only});
    std::cout << "empty: " << g.size() << '\n';
  }
  show("plain", plain), show("kept", kept), show("elsewhere", elsewhere), show("silent", silent);
  show("constant", constant), show("listed", listed), show("relisted", relisted);
  std::cout << "shared: " << shared[2] << ", weak: " << *single << '\n';
}

void parts(queue &q) {
  std::vector<int> values(512);
  {
    buffer whole{values};
    buffer<int> low{whole, 0, 256}, high{whole, 256, 256};
    add(q, low, 1), add(q, high, 2), add(q, whole, 10);
    auto bytes = high.reinterpret<unsigned char>();
    auto square = whole.reinterpret<int, 2>({16, 32});
    q.submit([&](handler &h) {
      accessor box{square, h, range{2, 3}, id{1, 4}};
      h.parallel_for(box.get_range(), [=](item<2> it) { box[it] = 100 + it.get_linear_id(); });
    });
    std::cout << low.is_sub_buffer() << ' ' << bytes.size() << ' ' << int(host_accessor{bytes}[4]) << '\n';
    show("box", host_accessor{square, range{3, 2}, id{0, 5}, read_only});
  }
  std::cout << values[0] << ' ' << values[36] << ' ' << values[70] << ' ' << values[511] << '\n';
}

void explicit_operations(queue &q) {
  std::array<int, 24> source, target{};
  std::array<int, 8> corner{};
  std::iota(source.begin(), source.end(), 0);
  buffer<int, 3> cube{{2, 3, 4}};
  buffer<int, 2> sheet{target.data(), {4, 6}};
  q.submit([&](handler &h) { h.copy(source.data(), accessor{cube, h, write_only, no_init}); });
  q.submit([&](handler &h) { h.copy(accessor{cube, h, range{2, 2, 2}, id{0, 1, 1}, read_only}, corner.data()); }).wait();
  show("corner", corner);
  q.submit([&](handler &h) { h.fill(accessor{sheet, h, range{2, 2}, id{1, 1}, write_only}, 7); });
  q.submit([&](handler &h) { h.update_host(accessor{sheet, h, read_only}); }).wait();
  show("updated", target);
  accessor later{cube, read_write};
  q.submit([&](handler &h) {
    h.require(later);
    h.parallel_for(range{2, 3, 4}, [=](id<3> i) { later[i[0]][i[1]][i[2]] *= 2; });
  });
  std::cout << later.is_placeholder() << ' ' << cube.get_access<access::mode::read>()[1][2][3] << '\n';
}

void on_the_host(queue &q) {
  int values[2] = {1, 2}, total = 0;
  buffer<int> in_place{values, 2, {property::buffer::use_host_ptr{}}}, sum{&total, 1};
  add(q, in_place, 5);
  q.submit([&](handler &h) {
    accessor from{in_place, h, read_only_host_task};
    accessor to{sum, h, write_only_host_task};
    h.host_task([=] { to[0] = std::accumulate(from.begin(), from.end(), 0); });
  });
  q.submit([&](handler &h) {
    accessor<int, 0> only{sum, h};
    h.single_task([=] { only = only * 2; });
  });
  host_accessor seen{in_place, read_only};
  std::cout << values[1] << ' ' << sum.get_host_access()[0] << '\n';
}

int main() {
  queue q;
  where_contents_go(q);
  parts(q);
  explicit_operations(q);
  on_the_host(q);
}
