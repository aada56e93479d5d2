/* A library that ends the process with status 42 as soon as it is loaded. */
#include <stdlib.h>

__attribute__((constructor)) static void announce(void)
{
    _Exit(42);
}
