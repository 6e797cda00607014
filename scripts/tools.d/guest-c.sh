# shellcheck shell=bash
# clang, with wasi-libc as its sysroot and Debian's wasm32 build of its runtime library.
# The component linker is the one that ships with Rust.
micromamba create -q -y -p "$PREFIX/env" -c conda-forge 'clang-19=19.1.7'
mkdir bin
ln -s "$PREFIX/env/bin/clang-19" bin/clang

"$ROOT/scripts/setup-wasi-libc"
ln -s "$TENTER_DEV/wasi-libc/usr" sysroot

apt-get -qq -o "APT::Sandbox::User=$(id -un)" download libclang-rt-19-dev-wasm32
dpkg -x libclang-rt-*.deb runtime
resources=$(bin/clang -print-resource-dir)
mkdir -p "$resources/lib/wasip2"
cp "$(find runtime -type f -name 'libclang_rt.builtins-wasm32.a' | head -n1)" "$resources/lib/wasip2/"
rm -r runtime libclang-rt-*.deb
