/* Rust's standard library imports this from Windows 10. Wine 8 lacks it, so the tests' prefix gets one. */
#include <windows.h>
#include <ntsecapi.h>

BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count)
{
    return RtlGenRandom(bytes, (ULONG)count);
}
