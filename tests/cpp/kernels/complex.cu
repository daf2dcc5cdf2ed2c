// expect errors: none
#include <cstdio>
#include <cuComplex.h>
#include <math_constants.h>

__global__ void complex(cuFloatComplex a, cuDoubleComplex b) {
  cuComplex sum = cuCaddf(cuCmulf(a, a), cuConjf(a)), ratio = cuCdivf(a, make_cuComplex(3e30f, 4e30f));
  printf("%.4f %.4f %.4g %.4g %.4f\n", cuCrealf(sum), cuCimagf(sum), ratio.x, ratio.y, cuCabsf(a));
  cuDoubleComplex fused = cuCfma(b, cuComplexFloatToDouble(a), cuCsub(b, cuCdiv(b, cuConj(b))));
  printf("%.9f %.9f %.9f\n", cuCreal(fused), cuCimag(fused), cuCabs(b));
  printf("%g %g %g %g %g\n", -CUDART_INF_F, CUDART_INF, CUDART_MAX_NORMAL_F, CUDART_MIN_DENORM_F, CUDART_NEG_ZERO_F);
  printf("%d %d\n", (int)isnan(CUDART_NAN_F), (int)isnan(CUDART_NAN));
}

int main() {
  complex<<<1, 1>>>(make_cuFloatComplex(1.5f, -2), make_cuDoubleComplex(0.3, 7));
  cudaDeviceSynchronize();
  printf("%.9g %.9g %.9g %.9g %.9g\n", CUDART_PI_F, CUDART_L2E_F, CUDART_SQRT_2_OVER_PI_F, CUDART_THIRD_F, CUDART_3PIO4_F);
  printf("%.15g %.15g %.15g %.15g %.15g\n", CUDART_PI, CUDART_L2T, CUDART_LG2, CUDART_LNT, CUDART_SQRT_HALF);
  printf("%.2f\n", cuCabsf(cuCmulf(make_cuComplex(3, 4), make_cuComplex(0, 2))));
}
