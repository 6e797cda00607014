# shellcheck shell=bash
# conda-forge does not package wit-bindgen. The version is that of the Rust SDK's bindings.
cargo install --locked --debug --no-default-features --features c --root "$PREFIX" wit-bindgen-cli@0.61.1
