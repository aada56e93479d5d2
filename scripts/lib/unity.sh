# shellcheck shell=bash disable=SC2154
# Assembles the Unity package. Sourced after setup.sh.

# importer PATH: the part of a .meta file that says how Unity imports the asset.
importer() {
    local native=$root/dotnet/unity/native-importer.template
    case $1 in
        *_native.dll) sed 's/@OS@/Windows/; s/@PLAYER@/Win64/' "$native" ;;
        *_native.so) sed 's/@OS@/Linux/; s/@PLAYER@/Linux64/' "$native" ;;
        *.dll) cat "$root/dotnet/unity/managed-importer.template" ;;
        *) [[ -f $1 ]] || printf 'folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n' ;;
    esac
}

# pack_unity RELEASE-FILES ASSEMBLY-FOLDER VERSION ARCHIVE: writes the Unity package to ARCHIVE.
pack_unity() (
    local package=$1/unity/package path
    mkdir -p "$package/Runtime/Plugins/x86_64" "$package/Samples~"
    cd "$package" || exit
    cp --recursive "$root/dotnet/unity/package/." .
    sed --in-place "s/@VERSION@/$3/" package.json
    cp --recursive "$root/samples/Unity/." Samples~
    cp "$2"/WarpFft.{dll,xml} Runtime
    cp "$1"/runtimes/*/native/* Runtime/Plugins/x86_64
    cp "$root/docs/unity.md" README.md
    cp "$root/LICENSE" LICENSE.md
    cp "$1/THIRD-PARTY-NOTICES.txt" 'Third Party Notices.md'

    # Unity ignores an asset with no .meta. Scenes refer to assets by GUID, so each is a hash of the path alone:
    # moving a file here breaks users' references to it.
    find . -mindepth 1 ! -name '*~' ! -name '*.meta' -printf '%P\n' | while IFS= read -r path; do
        {
            printf 'fileFormatVersion: 2\nguid: %s\n' \
                "$(printf 'com.warpfft.fft/%s' "$path" | md5sum | cut --characters 1-32)"
            importer "$path"
        } >"$path.meta"
    done
    tar --create --gzip --sort name --owner 0 --group 0 --directory .. package >"$4"
)
