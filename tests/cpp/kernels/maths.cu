// expect errors: none
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>

// The arguments keep the compiler from working the answers out.
__global__ void maths(float f, double d, int i, unsigned u) {
  printf("%.4f %.4f %.4f %.4f %.4f %.4f\n", sqrtf(f), std::sin(f), expf(f), powf(f, 1.5f), rsqrtf(f), __logf(f));
  printf("%.9f %.9f %.9f %.9f %.9f %.9f\n", std::cos(d), atan2(d, 2.0), erf(d), tgamma(d), pow(d, 3), cbrt(d));
  printf("%.9f %.9f %.9f %.9f %.9f %g\n", erfinv(d), normcdf(d), normcdfinv(d), sinpi(d), cospi(d), norm3d(3.0, 4.0, 12.0));
  float sine, cosine;
  sincosf(f, &sine, &cosine);
  printf("%.4f %.4f %g %g %g %g %d %d\n", sine, cosine, fminf(f, 1), max(d, 0.1), floorf(-f), rintf(f), min(i, 3), abs(i));
  printf("%d %d %d %u %d %u %x\n", __popc(u), __clz(u), __ffs(u), __brev(u), __mulhi(i, 1 << 30), __umulhi(u, u), __byte_perm(u, 0x11223344, 0x5140));
  printf("%d %d %d %d %x %g\n", __float2int_rn(f), __float2int_ru(f), __float2int_rd(-f), __double2int_rz(-d), __float_as_uint(f), __saturatef(f));
  printf("%.1f %.1f %u %u %d\n", __int2float_rz(i + 16777226), __int2float_ru(i + 16777224), __funnelshift_l(u, 1, 12), __sad(i, 4, 1), (int)isnan(sqrt(-d)));
  half a = __float2half(f), b = __float2half(0.1f);
  half2 pair = __hfma2(__floats2half2_rn(f, -1), __half2half2(b), __float2half2_rn(3));
  printf("%g %g %g %g %d %x\n", __half2float(a + b), __half2float(__hmul(a, b)), __low2float(pair), __high2float(pair), (int)(a > b), __half_as_ushort(b));
  printf("%g %g %g %d\n", __half2float(__float2half(f * 30000)), __half2float(__float2half(f * 1e-7f)), __half2float(hsqrt(a)), __half2int_rn(a));
  float4 v = make_float4(f, 2, 3, 4);
  printf("%g %d %d %d\n", v.x + v.w, (int)alignof(float4), (int)sizeof(uchar3), (int)alignof(double2));
}

int main() {
  maths<<<1, 1>>>(2.5f, 0.3, -7, 0x00f0a000);
  cudaDeviceSynchronize();
}
