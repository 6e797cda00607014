# shellcheck shell=bash
micromamba create -q -y -p "$PREFIX/env" -c conda-forge opentofu=1.11.5 tflint=0.62.1
mkdir bin
ln -s "$PREFIX"/env/bin/{tofu,tflint} bin/
