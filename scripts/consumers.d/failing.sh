# shellcheck shell=bash disable=SC2154
# Part of scripts/consumers: each broken deployment gets its own message.

step "Consumers: broken deployments"
expect "A 32-bit process" 3 'needs a 64-bit process, and this one is 32-bit.*Prefer32Bit to false' \
    "${in_mono32[@]}" "$built/Indirect/release/Indirect.exe"

other=$root/dotnet/consumers/stubs/other_version.c

# break_library HOST LIBRARY COMPILER COMMAND...: deletes, damages and replaces LIBRARY, and checks each error message.
break_library() {
    local name=${2##*/} folder='Мои проекты.spectre à 频谱'
    mv "$2" "$scratch/removed"
    expect "$1: a deleted library" 3 \
        "did not load.*64-bit.*$folder.*$name: (cannot open shared object file|.*error 126)" "${@:4}"
    mv "$scratch/removed" "$name"
    expect "$1: a library in the current directory" 3 'did not load.*never taken from there' "${@:4}"
    rm "$name"
    head --bytes 4000 "$chord" >"$2"
    expect "$1: a damaged library" 3 "did not load.*$name: (invalid ELF header|.*error 193)" "${@:4}"
    "$3" -shared -fPIC -Wall -Wextra -Werror -Wl,-soname,"$name" -o "$2" "$other"
    expect "$1: another version" 3 \
        "another version: $version is needed, and version 0\.0\.7 was loaded from .*$folder.*$name" "${@:4}"
}

modern=$built/Modern/release_net10.0
linux=runtimes/linux-x64/native/libwarpfft_native.so
break_library .NET "$modern/$linux" cc "$modern/Modern"
break_library "Native AOT" "$built/aot/libwarpfft_native.so" cc "$built/aot/Modern"
break_library Mono "$built/Indirect/release/$linux" cc mono "$built/Indirect/release/Indirect.exe"
break_library Wine "$modern/runtimes/win-x64/native/warpfft_native.dll" x86_64-w64-mingw32-gcc \
    "${in_wine[@]}" "$windows_dotnet/dotnet.exe" "$modern/Modern.dll"

doctor=(env --unset WARPFFT_NVRTC "${in_wine[@]}" "$windows_dotnet/dotnet.exe"
    "$(find "$built/tool" -name WarpFft.Tool.dll)" doctor)
x86_64-w64-mingw32-gcc -shared -Wall -Wextra -Werror -o nvrtc64_120_0.dll "$root/dotnet/consumers/stubs/planted.c"
expect "Wine: NVRTC in the current directory is not loaded" 0 'NVRTC: not found' \
    env WINEPATH=. CUDA_PATH=. "${doctor[@]}"
expect "Wine: NVRTC in a folder of PATH is loaded" 42 '.*' env "WINEPATH=Z:$PWD" "${doctor[@]}"
rm nvrtc64_120_0.dll
