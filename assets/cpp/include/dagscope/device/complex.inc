// Complex numbers as pairs. The includer defines DAGSCOPE_SPELL(name) as its prefix and the name, and
// DAGSCOPE_MAKE(name) as the function that makes a value of that type.

typedef float2 DAGSCOPE_SPELL(FloatComplex), DAGSCOPE_SPELL(Complex);
typedef double2 DAGSCOPE_SPELL(DoubleComplex);

DAGSCOPE_BOTH float2 DAGSCOPE_MAKE(Complex)(float real, float imaginary) { return {real, imaginary}; }
DAGSCOPE_BOTH float2 DAGSCOPE_MAKE(FloatComplex)(float real, float imaginary) { return {real, imaginary}; }
DAGSCOPE_BOTH double2 DAGSCOPE_MAKE(DoubleComplex)(double real, double imaginary) { return {real, imaginary}; }
DAGSCOPE_BOTH double2 DAGSCOPE_SPELL(ComplexFloatToDouble)(float2 z) { return {z.x, z.y}; }
DAGSCOPE_BOTH float2 DAGSCOPE_SPELL(ComplexDoubleToFloat)(double2 z) {
  return {static_cast<float>(z.x), static_cast<float>(z.y)};
}

// Division scales both sides first, so that squaring the divisor cannot overflow.
#define DAGSCOPE_COMPLEX(T, Pair, f)                                                                                   \
  DAGSCOPE_BOTH T DAGSCOPE_SPELL(Creal##f)(Pair z) { return z.x; }                                                     \
  DAGSCOPE_BOTH T DAGSCOPE_SPELL(Cimag##f)(Pair z) { return z.y; }                                                     \
  DAGSCOPE_BOTH T DAGSCOPE_SPELL(Cabs##f)(Pair z) { return hypot##f(z.x, z.y); }                                       \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Conj##f)(Pair z) { return {z.x, -z.y}; }                                           \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Cadd##f)(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }                        \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Csub##f)(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }                        \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Cmul##f)(Pair a, Pair b) {                                                         \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                                             \
  }                                                                                                                    \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Cfma##f)(Pair a, Pair b, Pair c) {                                                 \
    return DAGSCOPE_SPELL(Cadd##f)(DAGSCOPE_SPELL(Cmul##f)(a, b), c);                                                  \
  }                                                                                                                    \
  DAGSCOPE_BOTH Pair DAGSCOPE_SPELL(Cdiv##f)(Pair a, Pair b) {                                                         \
    T size = fabs##f(b.x) + fabs##f(b.y);                                                                              \
    Pair conjugate = {b.x / size, -b.y / size};                                                                        \
    Pair product = DAGSCOPE_SPELL(Cmul##f)({a.x / size, a.y / size}, conjugate);                                       \
    T square = conjugate.x * conjugate.x + conjugate.y * conjugate.y;                                                  \
    return {product.x / square, product.y / square};                                                                   \
  }
DAGSCOPE_COMPLEX(float, float2, f)
DAGSCOPE_COMPLEX(double, double2, )
#undef DAGSCOPE_COMPLEX
#undef DAGSCOPE_SPELL
#undef DAGSCOPE_MAKE
