name: test

on:
  push:
    branches: [main]
  pull_request:
  # Debian testing moves on to new Slurm releases whether or not anyone pushes.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: rust:1.95-bookworm
      # The throwaway clusters make namespaces and mounts of their own.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: make test
