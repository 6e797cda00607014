# shellcheck shell=bash
# What `tenter plugin build` would install into its cache, for tests to link there. Use with the group `node`.
mkdir -p toolchains/esbuild-0.28.2-componentize-qjs-0.5.0
"$ROOT/scripts/setup-tools" node
PATH=$TENTER_DEV/tools/node/bin:$PATH npm install --prefix toolchains/* \
  --silent --no-audit --no-fund --ignore-scripts --save-exact esbuild@0.28.2 componentize-qjs@0.5.0
