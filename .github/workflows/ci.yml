name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@latest
      - run: PATH="$HOME/go/bin:$PATH" .ci/run
