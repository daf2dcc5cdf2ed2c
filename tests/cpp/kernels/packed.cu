// expect errors: none
#include <cstdio>

#define SHOW(name) printf(#name " %08x %08x %08x\n", __v##name##4(a, b), __v##name##4(c, a), __v##name##2(a, c));

__global__ void packed(unsigned a, unsigned b, unsigned c) {
  SHOW(add) SHOW(sub) SHOW(avgu) SHOW(haddu) SHOW(addus) SHOW(addss) SHOW(subus)
  SHOW(subss) SHOW(absdiffu) SHOW(absdiffs) SHOW(minu) SHOW(mins) SHOW(maxu) SHOW(maxs)
  SHOW(cmpeq) SHOW(cmpne) SHOW(cmpltu) SHOW(cmplts) SHOW(cmpleu) SHOW(cmples) SHOW(cmpgtu)
  SHOW(cmpgts) SHOW(cmpgeu) SHOW(cmpges) SHOW(seteq) SHOW(setne) SHOW(setltu) SHOW(setlts)
  SHOW(setleu) SHOW(setles) SHOW(setgtu) SHOW(setgts) SHOW(setgeu) SHOW(setges)
}

int main() {
  packed<<<1, 1>>>(0x7f80ff03, 0x0181ff80, 0x80057001);
  cudaDeviceSynchronize();
}
