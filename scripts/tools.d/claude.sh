# shellcheck shell=bash
# The package installs a native program, so the tests need no Node.
echo '{ "private": true }' >package.json
npm install --silent --no-audit --no-fund --save-exact @anthropic-ai/claude-code@2.1.358
mkdir bin
ln -s ../node_modules/.bin/claude bin/
