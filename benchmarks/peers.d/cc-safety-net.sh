# shellcheck shell=bash
echo '{ "private": true }' >package.json
PATH=$TENTER_DEV/tools/node/bin:$PATH npm install --silent --no-audit --no-fund --ignore-scripts --save-exact \
  cc-safety-net@2.4.5
ln -s node_modules/.bin bin
