// What device code usually takes from <math.h> and <cmath>. NVRTC has the functions built in.
#ifndef WARPFFT_MATHS_H
#define WARPFFT_MATHS_H
#define M_PI 3.14159265358979323846
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif
namespace std {
using ::abs; using ::fabs; using ::floor; using ::ceil; using ::round; using ::fmod; using ::fmin; using ::fmax;
using ::sqrt; using ::hypot; using ::pow; using ::exp; using ::log; using ::log2; using ::log10; using ::fma;
using ::sin; using ::cos; using ::tan; using ::asin; using ::acos; using ::atan; using ::atan2; using ::tanh;
using ::isnan; using ::isinf; using ::isfinite;
}
#endif
