# Pushing a tag such as v0.1.0 builds lab86 for three platforms and as a page, and attaches them to a release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: lab86 }
          - { os: macos-latest, target: aarch64-apple-darwin, binary: lab86 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, binary: lab86.exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable && rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Play a game
        run: |
          keys='cX11<Enter>C21<Enter>X12<Enter>C22<Enter>X13<Enter>'
          "target/$TARGET/release/$BINARY" run game:main --keys "$keys" --screen screen.txt || test $? = 123
          grep 'X wins' screen.txt
      - name: Pack
        run: |
          name="lab86-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name"
          cp -r "target/$TARGET/release/$BINARY" README.md LICENSE docs editors "$name"
          tar czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: lab86-*.tar.gz

  page:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable
      - run: web/build
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: web/dist/lab86.html

  publish:
    needs: [build, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" lab86-*.tar.gz lab86.html --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
