# shellcheck shell=bash
# Unpacks the bundle's .NET runtime on first use. Sourced.

bundle=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export DOTNET_ROOT=$bundle/runtime
if [[ ! -d $DOTNET_ROOT ]]; then
    unpacked=$(mktemp --directory "$bundle/unpacking.XXXXXX")
    tar --extract --file "$bundle/runtime.tar.xz" --directory "$unpacked"
    mv --no-target-directory "$unpacked" "$DOTNET_ROOT"
fi
