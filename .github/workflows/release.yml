# Publishes the wheel to PyPI when a tag such as v0.1.0 is pushed. docs/architecture.md says how to set that up.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: bash .ci/wheel
      - name: Check that the tag is the wheel's version
        run: ls target/wheels/nxlab-"${GITHUB_REF_NAME#v}"-*.whl
      - run: bash .ci/use-wheel
      - uses: actions/upload-artifact@v4
        with: {name: wheel, path: target/wheels/*.whl, if-no-files-found: error}

  publish:
    needs: wheel
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      # PyPI trusts this workflow's identity, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: {name: wheel, path: dist}
      - uses: pypa/gh-action-pypi-publish@release/v1
