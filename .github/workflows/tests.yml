name: Tests

on:
  push:
    branches: [main]
  pull_request:

env:
  PYTHONUTF8: "1" # the tests write their files without naming an encoding

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sh packaging/system-libraries.sh
      # The offscreen platform of Windows finds no fonts by itself.
      - if: runner.os == 'Windows'
        run: echo "QT_QPA_FONTDIR=C:/Windows/Fonts" >>"$GITHUB_ENV"
      - run: python -m pip install --requirement packaging/requirements.txt
      - run: python -m pip install --no-deps --no-build-isolation --editable .
      - run: python -m pytest -q -n auto
      - if: runner.os == 'Linux'
        run: ruff check . && ruff format --check . && mypy && lint-imports
