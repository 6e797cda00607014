# shellcheck shell=bash
# Only node goes in bin: the packages are for a test to link into its project as node_modules.
micromamba create -q -y -p "$PREFIX/env" -c conda-forge 'nodejs=24'
mkdir bin
ln -s "$PREFIX"/env/bin/{node,npm,npx} bin/
export PATH=$PREFIX/bin:$PATH
echo '{ "private": true }' >package.json
npm install --silent --no-audit --no-fund --save-exact \
  prettier@3.10.3 @biomejs/biome@2.6.11 eslint@10.17.0 typescript@7.1.2 @types/node@22.20.8 \
  vitest@5.1.2 @vitest/coverage-v8@5.1.2 jest@30.5.2 pyright@1.1.414
