name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:
    inputs:
      full:
        description: Run the whole matrix
        type: boolean

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ (github.event_name == 'schedule' || inputs.full) && 300 || 90 }}
    container:
      # The steps install Debian's packages, and some of them make mount and network namespaces.
      image: debian:12
      options: --privileged --init
    steps:
      - name: Install a JDK and Maven
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends \
            bzip2 ca-certificates curl git maven openjdk-17-jdk-headless procps unzip zstd
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.m2/repository
          key: maven-${{ hashFiles('**/pom.xml') }}
          restore-keys: maven-
      - name: Run .ci/run
        # Java ignores $HOME, where the cache and the steps look for the repository of Maven.
        run: MAVEN_OPTS=-Duser.home=$HOME .ci/run ${{ (github.event_name == 'schedule' || inputs.full) && '--full' || '' }}
