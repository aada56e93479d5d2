/* A native library that reports a different version from the managed assembly's. */
#include <stdint.h>

struct text {
    const char *bytes;
    uint64_t length;
};

int warpfft_version(struct text *version)
{
    *version = (struct text){"0.0.7", 5};
    return 0;
}

int warpfft_text_free(struct text text)
{
    (void)text;
    return 0;
}
