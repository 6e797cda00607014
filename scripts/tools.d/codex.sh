# shellcheck shell=bash
echo '{ "private": true }' >package.json
npm install --silent --no-audit --no-fund --save-exact @openai/codex@0.177.3
mkdir bin
ln -s "$(node -p process.execPath)" bin/node
ln -s ../node_modules/.bin/codex bin/
