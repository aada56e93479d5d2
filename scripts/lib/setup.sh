# shellcheck shell=bash
# Finds or installs the tools that the scripts need. Sourced; progress messages go to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${WARPFFT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/warpfft}
dotnet_version=10.0.401
# shellcheck disable=SC2034
version=$(sed --quiet 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }
step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }
# On Windows the scripts run in Git Bash.
on_windows() { [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]; }

# from_conda NAME VERSION [FLAG...]: installs a conda-forge package in $tools/NAME-VERSION, once.
from_conda() {
    local prefix=$tools/$1-$2 client
    [[ -e $prefix/.installed ]] && return
    for client in micromamba mamba conda; do
        if has "$client"; then
            say "Installing $1 $2 in $prefix"
            rm -rf "$prefix"
            "$client" create --yes --quiet --prefix "$prefix" --override-channels \
                --channel conda-forge "${@:3}" "$1=$2" >&2 &&
                touch "$prefix/.installed"
            return
        fi
    done
    return 1
}

# from_apt PACKAGE...: installs Debian packages, unless they are installed already.
from_apt() {
    local as_root=()
    has apt-get || return
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>&1 | sort --unique) == installed ]] && return
    ((EUID == 0)) || as_root=(sudo)
    say "Installing $*"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes \
            --no-install-recommends "$@" >/dev/null
}

# need_program COMMAND DEBIAN-PACKAGE: installs the package if the command is missing.
need_program() {
    has "$1" || from_apt "$2" || fail "Install $1 and try again."
}

# need_conda NAME VERSION [FLAG...]: from_conda, for a package that has no other source.
need_conda() {
    from_conda "$@" || fail "$1 $2 comes from conda-forge. Install micromamba, mamba or conda, and try again."
}

need_rust() {
    has cargo || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    if on_windows; then
        has cargo || fail "Install Rust and the C++ build tools (winget install Rustlang.Rustup), and try again."
        return
    fi
    need_program cc build-essential
    if ! has cargo; then
        need_program curl curl
        say "Installing Rust"
        curl --fail --silent --show-error --location https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
}

need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false MSBUILDDISABLENODEREUSE=1 MSBUILDTERMINALLOGGER=off
    if has dotnet && [[ $(dotnet --list-sdks) =~ (^|$'\n')10\.0\. ]]; then
        DOTNET_ROOT=$(dirname "$(realpath "$(command -v dotnet)")")
    elif on_windows; then
        fail "Install the .NET 10 SDK (winget install Microsoft.DotNet.SDK.10), and try again."
    else
        DOTNET_ROOT=$tools/dotnet-sdk-$dotnet_version/lib/dotnet
        if ! from_conda dotnet-sdk "$dotnet_version"; then
            need_program curl curl
            curl --fail --silent --show-error --location https://dot.net/v1/dotnet-install.sh |
                bash -s -- --version "$dotnet_version" --install-dir "$DOTNET_ROOT" >&2
            touch "$tools/dotnet-sdk-$dotnet_version/.installed"
        fi
    fi
    export DOTNET_ROOT PATH=$DOTNET_ROOT:$PATH

    # A folder of packages stands in for NuGet on machines that cannot reach it.
    local feed=${WARPFFT_NUGET_FEED:-$root/../shared/nuget}
    mkdir -p "$root/artifacts/packages"
    if [[ -n ${WARPFFT_NUGET_FEED:-} || -d $feed ]]; then
        WARPFFT_NUGET_FEED=$(realpath -e "$feed")
        RestoreSources="$WARPFFT_NUGET_FEED;$root/artifacts/packages"
        export WARPFFT_NUGET_FEED RestoreSources DisableTransitiveFrameworkReferenceDownloads=true NuGetAudit=false
    fi
}

# ptxas 12 assembles for every GPU from compute capability 5.0 on; 13 starts at 7.5.
need_ptxas() {
    if [[ -z ${WARPFFT_PTXAS:-} ]]; then
        if from_conda cuda-nvcc-tools 12.9 --no-deps; then
            WARPFFT_PTXAS=$tools/cuda-nvcc-tools-12.9/bin/ptxas
        else
            WARPFFT_PTXAS=$tools/nvcc-wheel/nvidia/cuda_nvcc/bin/ptxas
            need_program pip3 python3-pip
            [[ -x $WARPFFT_PTXAS ]] ||
                pip3 install --quiet --target "$tools/nvcc-wheel" 'nvidia-cuda-nvcc-cu12==12.9.*' >&2
        fi
    fi
    export WARPFFT_PTXAS
}

# The compiler tests use both versions of NVRTC, and everything else uses the older one.
need_nvrtc() {
    local release
    for release in 12.9 13.0; do
        need_conda cuda-nvrtc $release --no-deps
    done
    export WARPFFT_NVRTC=$tools/cuda-nvrtc-12.9/lib
    export WARPFFT_TEST_NVRTC=$WARPFFT_NVRTC:$tools/cuda-nvrtc-13.0/lib
}

need_shellcheck() {
    if ! has shellcheck && from_conda shellcheck 0.11; then
        PATH=$PATH:$tools/shellcheck-0.11/bin
    fi
    need_program shellcheck shellcheck
}
