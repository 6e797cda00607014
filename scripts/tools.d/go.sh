# shellcheck shell=bash
# The build without cgo needs no C compiler.
micromamba create -q -y -p "$PREFIX/env" -c conda-forge go-nocgo=1.26.3 gofumpt=0.10.0 golangci-lint=2.12.2
mkdir bin
ln -s "$PREFIX"/env/bin/{go,gofmt,gofumpt,golangci-lint} bin/
