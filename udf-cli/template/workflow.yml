name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      # The runner must be able to get udfkit: in Cargo.toml, depend on it by `git`, or by a `path` in this repository.
      - run: cargo test
      - name: Install the udfkit command that the crate depends on
        run: |
          manifest=$(cargo metadata --format-version 1 | jq --raw-output '.packages[] | select(.name == "udfkit").manifest_path')
          cargo install --locked --path "$(dirname "$manifest")/udf-cli"
      - run: udfkit package
      - run: udfkit package --for python
      - uses: actions/upload-artifact@v4
        with:
          name: "NAME"
          path: target/udfkit
