// expect errors: none
#include <iostream>
#include <numeric>
#include <sycl/sycl.hpp>
using namespace sycl;

struct Least {
  float value;
  int place;
};

void show(const char *what, const int *values, int count) {
  std::cout << what << ':';
  for (int i = 0; i < count; i++) std::cout << ' ' << values[i];
  std::cout << '\n';
}

void reductions(queue &q) {
  constexpr int n = 1000;
  int *out = malloc_shared<int>(8, q);
  auto *least = malloc_shared<Least>(1, q);
  auto *tenths = malloc_shared<float>(1, q);
  std::fill(out, out + 8, 5);
  *least = {1e9, -1};
  const property_list afresh{property::reduction::initialize_to_identity{}};
  q.parallel_for(range{n}, reduction(out, plus<>()), reduction(out + 1, maximum<>(), afresh),
                 [](id<1> i, auto &sum, auto &most) {
                   sum += i;
                   most.combine(-int(i) - 3);
                 });
  q.parallel_for(nd_range<2>{{10, 100}, {2, 10}}, reduction(span<int, 3>(out + 2, 3), plus<>()),
                 [](nd_item<2> it, auto &bins) { bins[it.get_global_linear_id() % 3]++; });
  auto lesser = [](Least a, Least b) { return a.value < b.value ? a : b; };
  q.parallel_for(range{n}, reduction(least, Least{1e9, -1}, lesser),
                 [](id<1> i, auto &best) { best.combine({sycl::fabs(int(i) - 617.25f), int(i)}); });
  q.parallel_for(range{1 << 16}, reduction(tenths, plus<>(), afresh), [](id<1>, auto &sum) { sum += 0.1f; });
  q.wait();
  show("reduced", out, 5);
  std::cout << least->place << ' ' << (sycl::fabs(*tenths - 6553.6f) < 0.5f) << '\n';
  long long product = 3;
  {
    buffer<long long> variable{&product, 1};
    q.submit([&](handler &h) {
      h.parallel_for(range{3, 5}, reduction(variable, h, multiplies<>()),
                     [](item<2> it, auto &so_far) { so_far *= it.get_linear_id() + 1; });
    });
  }
  std::cout << product << '\n';
  for (void *p : {(void *)out, (void *)least, (void *)tenths}) free(p, q);
}

void groups(queue &q) {
  int *in = malloc_shared<int>(100, q), *scans = malloc_shared<int>(200, q), *out = malloc_shared<int>(12, q);
  std::iota(in, in + 100, 1);
  q.parallel_for(nd_range<2>{{4, 12}, {4, 12}}, [=](nd_item<2> it) {
     auto all = it.get_group();
     auto lanes = it.get_sub_group();
     const int me = it.get_local_linear_id();
     const int answers[] = {
         reduce_over_group(all, me, 1000, plus<>()),
         int(reduce_over_group(all, double(me), maximum<>())),
         inclusive_scan_over_group(all, me, plus<>()),
         exclusive_scan_over_group(all, me, 7, plus<>()),
         group_broadcast(all, me, id{2, 3}),
         all_of_group(all, me < 48) + 2 * none_of_group(all, me, [](int x) { return x == 47; }),
         joint_reduce(all, in, in + 100, plus<>()),
         joint_any_of(all, in, in + 100, [](int x) { return x == 99; }),
         shift_group_left(lanes, me, 1),
         shift_group_right(lanes, me, 1),
         select_from_group(lanes, me, 2),
         inclusive_scan_over_group(lanes, me + 1, multiplies<>()),
     };
     joint_inclusive_scan(all, in, in + 100, scans, plus<>());
     joint_exclusive_scan(all, in, in + 100, scans + 100, 1, plus<>());
     if (me == 2) std::copy(answers, answers + 12, out);
   }).wait();
  show("together", out, 12);
  show("inclusive", scans + 97, 3), show("exclusive", scans + 100, 4);
  for (int *p : {in, scans, out}) free(p, q);
}

void hierarchy(queue &q) {
  int *out = malloc_shared<int>(8, q);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(range{2}, range{4}, [=](group<1> g) {
       int tile[4];
       private_memory<int> own(g);
       g.parallel_for_work_item([&](h_item<1> it) { tile[it.get_local_id(0)] = own(it) = it.get_global_id(0); });
       g.parallel_for_work_item([&](h_item<1> it) { out[own(it)] = tile[3 - it.get_local_id(0)]; });
     });
   }).wait();
  show("reversed", out, 8);
  free(out, q);
}

template <class T> using Atomic = atomic_ref<T, memory_order::relaxed, memory_scope::device>;

void atomics(queue &q) {
  std::vector<int, usm_allocator<int, usm::alloc::shared>> counts({0, 0, 1000, 0}, q);
  double *sum = malloc_host<double>(1, q);
  *sum = 0;
  q.parallel_for(100, [=, counts = counts.data()](id<1> index) {
     const int i = index;
     Atomic<double>(*sum) += 0.5;
     Atomic<int>(counts[0]) |= 1 << i % 9;
     Atomic<int>(counts[1])--;
     Atomic<int>(counts[2]).fetch_min(500 - i);
     Atomic<int> last(counts[3]);
     for (int seen = last.load(); !last.compare_exchange_weak(seen, seen + i);) {
     }
   }).wait();
  Atomic<double>(*sum).fetch_max(0);
  show("atomics", counts.data(), 4);
  std::cout << *sum << '\n';
  free(sum, q);
}

int main() {
  queue q;
  reductions(q);
  groups(q);
  hierarchy(q);
  atomics(q);
}
