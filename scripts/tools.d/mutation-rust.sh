# shellcheck shell=bash
# Neither conda-forge nor Debian packages cargo-mutants. A debug build compiles far sooner, and it mostly waits for cargo.
cargo install --locked --debug --root "$PREFIX" cargo-mutants@27.1.0
