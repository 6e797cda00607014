# shellcheck shell=bash
micromamba create -q -y -p "$PREFIX/env" -c conda-forge nodejs=24
mkdir bin
ln -s "$PREFIX"/env/bin/{node,npm} bin/
echo '{ "private": true }' >package.json
PATH=$PREFIX/bin:$PATH npm install --silent --no-audit --no-fund --save-exact --omit=optional @google/gemini-cli@0.72.0
ln -s ../node_modules/.bin/gemini bin/
