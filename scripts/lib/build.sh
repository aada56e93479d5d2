# shellcheck shell=bash
# The build steps that several scripts share. Sourced; progress messages go to standard error.

# shellcheck source=scripts/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# The crates that ship: the library, and the tool's audio and image decoders.
native_packages=(--package warpfft-ffi --package warpfft-codecs)

# Every .NET project copies the native libraries from target/release.
build_native() {
    need_rust
    (cd "$root" && cargo build --quiet --locked --release "${native_packages[@]}" --target-dir target) >&2
}

# The test project copies the mock driver from target/release.
build_mock_driver() {
    (cd "$root" && cargo build --quiet --locked --release --package warpfft-mock-driver --target-dir target) >&2
}

# publish PROJECT FOLDER [FLAG...]: publishes a Release build of PROJECT in FOLDER.
publish() {
    (cd "$root" && dotnet publish "$1" --configuration Release --output "$2" --verbosity quiet "${@:3}") >&2
}

# is_current FILE: whether no source has changed since FILE was written.
is_current() {
    [[ -e $1 ]] && [[ -z $(cd "$root" &&
        find native bindings dotnet samples scripts Cargo.* Directory.Build.props -newer "$1" -print -quit) ]]
}
