# shellcheck shell=bash
# Stryker and the test runners that it drives. It brings its own Node, since Stryker needs version 22 or later.
micromamba create --yes --quiet --prefix "$PREFIX/node" --channel conda-forge nodejs=24
mkdir bin
ln -s ../node/bin/node ../node/bin/npm bin/
echo '{ "private": true }' >package.json
PATH=$PREFIX/bin:$PATH npm install --no-audit --no-fund --loglevel=error \
  @stryker-mutator/core@10.1.1 @stryker-mutator/vitest-runner@10.1.1 @stryker-mutator/jest-runner@10.1.1 \
  vitest@5.1.2 jest@30
