# shellcheck shell=bash
# The profile format changes with LLVM's major version, so the tools must match the compiler's.
# Tests name them in LLVM_COV and LLVM_PROFDATA, in place of rustup's llvm-tools component.
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
micromamba create -q -y -p "$PREFIX/env" -c conda-forge cargo-llvm-cov=0.8.5 "llvm-tools=$llvm"
mkdir bin
ln -s "$PREFIX"/env/bin/{cargo-llvm-cov,llvm-cov,llvm-profdata} bin/
