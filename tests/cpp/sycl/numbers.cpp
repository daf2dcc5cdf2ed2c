// expect errors: none
#define SYCL_SIMPLE_SWIZZLES
#include <sycl/sycl.hpp>
using namespace sycl;

int main() {
  queue q;
  float *given = malloc_shared<float>(1, q);
  *given = 2.5f;
  q.submit([&](handler &h) {
     stream out(8192, 8192, h);
     h.single_task([=] {
       const float x = *given;
       float4 v{1, x, float2{3, -4}};
       v.xy() = float2(v.yx());
       v.hi() *= float2{2, 2};
       v.w() += 0.5f;
       out << v << " | " << v.wzyx() + 1 << " | " << (v > 2) << " | " << float2(v.even()) << endl;
       out << v.convert<int, rounding_mode::rtz>() << " | " << v.convert<int, rounding_mode::rte>() << " | " << sizeof(float3) << endl;
       out << dot(v, v) << ' ' << length(float2{3, 4}) << ' ' << cross(float3{1, 0, 0}, float3{0, x, 0}) << endl;
       out << sycl::clamp(v, 0.0f, 2.0f) << " | " << select(v, -v, v < 0) << " | " << sycl::fmax(v, 3.0f) << endl;
       marray<int, 5> m{1, 2, 3, 4, 5};
       m = (m * m - 1) % 7;
       out << m[1] << m[2] << m[4] << ' ' << int(any(m == 3)) << int(all(m > 0)) << ' ' << sycl::abs(-m)[1] << endl;
       float whole;
       const float part = fract(x, address_space_cast<access::address_space::private_space, access::decorated::no>(&whole));
       out << part << ' ' << whole << ' ' << sycl::pown(x, 2) << ' ' << rsqrt(x + 1.5f) << ' ' << sinpi(x) << ' '
           << mix(0.0f, 10.0f, 0.25f) << ' ' << step(3.0f, x) << ' ' << smoothstep(0.0f, 5.0f, x) << ' '
           << int(1000 * sycl::exp(x)) << ' ' << sycl::rootn(-8.0f, 3) << endl;
       const int i = x;
       out << clz(i) << ' ' << sycl::popcount(255 * i) << ' ' << add_sat(2147483647, i) << ' ' << sub_sat(1u, unsigned(i))
           << ' ' << mul_hi(1 << 30, 8 * i) << ' ' << hadd(i, 5) << ' ' << sycl::rotate(0x80000001u, unsigned(i)) << ' '
           << upsample(uint8_t(1), uint8_t(i)) << endl;
       const half third = half(1) / half(i + 1), big = 820.0f * x + 1;
       out << int(float(third) * 65536) << ' ' << float(big) << ' ' << int(sycl::isinf(half(x * 30000))) << ' '
           << int(float(half(x * 1e-7f)) * 16777216) << endl;
       out << hex << 255 << dec << ' ' << showpos << 1 << noshowpos << ' ' << true << ' ' << 'c' << ' ' << -7LL << endl;
       out << id{1, 2} * 3 + range{1, 1} << ' ' << range{4} << ' ' << nd_range<1>{8, 4} << endl;
     });
   }).wait();
  q.submit([&](handler &h) {
     stream out(1024, 256, h);
     h.parallel_for(range{1, 1}, [=](item<2> it) { out << it << endl; });
   }).wait();
  q.submit([&](handler &h) {
     stream out(1024, 256, h);
     h.parallel_for(nd_range<1>{1, 1}, [=](nd_item<1> it) { out << it << ' ' << it.get_group() << endl; });
   }).wait();
  free(given, q);
}
