# shellcheck shell=bash
# What `tenter plugin build` would install into its cache, for tests to link there. Use with the group `python`.
"$ROOT/scripts/setup-tools" python
"$TENTER_DEV/tools/python/bin/python3" -m pip install --quiet --disable-pip-version-check --no-input \
  --only-binary :all: --target toolchains/componentize-py-0.25.1 componentize-py==0.25.1
