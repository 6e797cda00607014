# shellcheck shell=bash
# Neither conda-forge nor Debian packages cargo-fuzz.
cargo install --locked --debug --root "$PREFIX" cargo-fuzz@0.13.2

# A test's fuzz target is built offline from `vendor`, against a libFuzzer that is compiled here once.
mkdir -p sample/src
touch sample/src/lib.rs
cat >sample/Cargo.toml <<'TOML'
[package]
name = "sample"
version = "0.0.0"
edition = "2021"

[dependencies]
libfuzzer-sys = "=0.4.13"

[workspace]
TOML
cargo vendor --quiet --manifest-path sample/Cargo.toml "$PREFIX/vendor" >/dev/null
cargo build --quiet --manifest-path sample/Cargo.toml --target-dir sample/target
cp sample/target/debug/build/libfuzzer-sys-*/out/libfuzzer.a .
rm -r sample
