# shellcheck shell=bash
# Sourced by the other scripts: where builds and installed tools live.
# They stay outside the checkout, so that every clone on a machine shares them.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT
export TENTER_DEV=${TENTER_DEV:-${XDG_CACHE_HOME:-$HOME/.cache}/tenter-dev}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$TENTER_DEV/target}

WASM_SYSROOT=$TENTER_DEV/sysroot-$(rustc --version | cut -d' ' -f2)
if [[ -d $WASM_SYSROOT ]]; then
  export CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS="--sysroot $WASM_SYSROOT"
fi
