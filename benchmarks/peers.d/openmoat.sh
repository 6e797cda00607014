# shellcheck shell=bash
cargo install --locked --root "$PREFIX" --target-dir "$PREFIX/target" --bin openmoat openmoat@0.12.1
rm -r target
