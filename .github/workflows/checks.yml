# What scripts/test cannot check: advisories, which change by the day, and the CLI on macOS.
name: Checks

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:

permissions:
  contents: read

jobs:
  dependencies:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: source scripts/needs.sh && need_cargo_deny && cargo deny --locked check

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: cargo install --locked --debug --git "file://$PWD" sablon
      - run: sablon --help
