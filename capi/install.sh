#!/bin/sh
# Builds the C library, and installs it with its header and pkg-config file.
set -eu
prefix=${1:?usage: install.sh PREFIX [release|dev]}
profile=${2:-release}
here=$(cd "$(dirname "$0")" && pwd)
manifest=$here/Cargo.toml

cargo build --locked --manifest-path "$manifest" --profile "$profile"
target=$(cargo metadata --no-deps --format-version 1 --manifest-path "$manifest" |
    sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
built=$target/$profile
[ "$profile" != dev ] || built=$target/debug
version=$(cargo pkgid --manifest-path "$manifest" | sed 's/.*[#@]//')
shared=so
[ "$(uname)" != Darwin ] || shared=dylib

mkdir -p "$prefix/include" "$prefix/lib/pkgconfig"
install -m 644 "$here/include/dxil_capi.h" "$prefix/include"
install -m 644 "$built/libdxil_capi.a" "$prefix/lib"
install -m 755 "$built/libdxil_capi.$shared" "$prefix/lib"
sed "s/@VERSION@/$version/" "$here/dxil-capi.pc.in" >"$prefix/lib/pkgconfig/dxil-capi.pc"
