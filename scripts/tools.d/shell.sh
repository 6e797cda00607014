# shellcheck shell=bash
micromamba create -q -y -p "$PREFIX/env" -c conda-forge go-shfmt=3.13.1 shellcheck=0.11.0
mkdir bin
ln -s "$PREFIX"/env/bin/{shfmt,shellcheck} bin/
