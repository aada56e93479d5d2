# shellcheck shell=bash disable=SC2154
# Installs and starts Wine and Mono, to stand in for Windows, .NET Framework and 32-bit hosts. Sourced after setup.sh.

windows_dotnet_version=10.0.0
windows_dotnet=$tools/dotnet-desktop-$windows_dotnet_version/dotnet
mono32=$tools/mono-i386

# With no debugger and no browser engine to install, a crash ends the process instead of hanging it.
export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mshtml=;winedbg.exe=d;winemenubuilder.exe=d'

need_hosts() {
    from_apt wine wine64 xvfb mono-devel libgdiplus fonts-dejavu-core gcc-mingw-w64-x86-64-win32 zlib1g-dev unzip ||
        fail "These tests install Wine and Mono from Debian's or Ubuntu's packages."
    need_conda dotnet-desktop $windows_dotnet_version --platform win-64 --no-deps dotnet-runtime=$windows_dotnet_version
    [[ -e $WINEPREFIX/.installed ]] || make_wine_prefix
    [[ -e $mono32/.installed ]] || unpack_mono32
}

make_wine_prefix() {
    local shim=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    say "Making a Wine prefix in $WINEPREFIX"
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;mscoree=" wine winecfg -v win81 &>/dev/null
    wineserver --wait
    [[ -e $shim ]] || x86_64-w64-mingw32-gcc -shared -o "$shim" "$root/dotnet/consumers/stubs/bcryptprimitives.c"
    touch "$WINEPREFIX/.installed"
}

# Unpacks a 32-bit Mono with private package lists, so that the system gains no second architecture.
unpack_mono32() (
    local apt=(apt-get -qq -o APT::Architecture=i386 -o APT::Architectures=i386 -o "Dir::State::Lists=$mono32/lists"
        -o Dir::State::Status=/dev/null -o "Dir::Cache=$mono32/cache" -o "APT::Sandbox::User=$(id --user --name)")
    say "Unpacking a 32-bit Mono in $mono32"
    rm -rf "$mono32"
    mkdir -p "$mono32"/{lists/partial,cache}
    cd "$mono32" || exit
    "${apt[@]}" update >&2
    "${apt[@]}" download libc6 libgcc-s1 libstdc++6 zlib1g mono-runtime-sgen mono-runtime-common \
        libgssapi-krb5-2 libkrb5-3 libk5crypto3 libcom-err2 libkrb5support0 libkeyutils1 >&2
    find . -maxdepth 1 -name '*.deb' -exec dpkg-deb --extract {} . \;
    rm -rf lists cache ./*.deb
    sed "s|\$mono_libdir|$mono32/usr/lib|" /etc/mono/config >config
    touch .installed
)

# Starts a headless X server.
start_display() {
    local number
    read -r number < <(exec Xvfb -displayfd 1 -nolisten tcp -screen 0 1280x800x24 2>/dev/null)
    display_server=$!
    export DISPLAY=:$number
}

stop_hosts() {
    wineserver --kill || true
    [[ -z ${display_server:-} ]] || kill "$display_server"
}

# Command prefixes that run a program under Wine and under 32-bit Mono.
# shellcheck disable=SC2034
{
    in_wine=(env "DOTNET_ROOT=Z:$windows_dotnet" wine)
    in_mono32=(env "MONO_CONFIG=$mono32/config" MONO_PATH=/usr/lib/mono/4.5
        "LD_LIBRARY_PATH=$mono32/lib/i386-linux-gnu:$mono32/usr/lib/i386-linux-gnu"
        "PATH=$mono32/lib/i386-linux-gnu:$mono32/usr/lib/i386-linux-gnu" ld-linux.so.2 "$mono32/usr/bin/mono-sgen")
}
