// What device code usually takes from <stdint.h> and <cstdint>.
#ifndef WARPFFT_INTEGERS_H
#define WARPFFT_INTEGERS_H
#define WARPFFT_INTEGER(type, bits)         \
    typedef signed type int##bits##_t;      \
    typedef unsigned type uint##bits##_t;   \
    namespace std { using ::int##bits##_t; using ::uint##bits##_t; }
WARPFFT_INTEGER(char, 8)
WARPFFT_INTEGER(short, 16)
WARPFFT_INTEGER(int, 32)
WARPFFT_INTEGER(long long, 64)
namespace std { using ::size_t; }
#endif
