# shellcheck shell=bash
python3 -m venv "$PREFIX"
bin/pip install -q --disable-pip-version-check pytest==9.2.0 pytest-cov==7.1.0 ruff==0.17.8 mypy==2.5.0
