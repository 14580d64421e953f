# A tag such as v0.2.0 makes a draft release. Run by hand, this builds the packages and stops there.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  deb:
    strategy:
      matrix: &machines
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    # The oldest C library that the package is to run on.
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package deb
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "v$(dpkg-deb --field dist/*.deb Version | tr '~' -)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: deb-${{ matrix.architecture }}
          path: dist/*.deb

  image:
    needs: deb
    strategy:
      matrix: *machines
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: deb-${{ matrix.architecture }}
          path: dist
      - run: scripts/package image dist/*.deb
      - name: Run a project in it
        run: |
          docker compose up --wait || { docker logs sablon; exit 1; }
          docker exec sablon sablon new shop --starter vite-react
          docker exec sablon sablon exec shop -- curl -f --retry 30 --retry-delay 1 --retry-connrefused localhost:5173
          docker compose down
      - run: docker save sablon | gzip >dist/sablon-image_${{ matrix.architecture }}.tar.gz
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.architecture }}
          path: dist/*.tar.gz

  draft:
    if: github.ref_type == 'tag'
    needs: [checks, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: cp ../compose.yaml . && sha256sum -- *.deb *.gz *.yaml >SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
