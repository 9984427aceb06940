# Made from pyproject.toml by `invoke workflow`.
# To change it, edit [tool.wheelyard.workflow] and run that again.
name: wheelyard examples/adder
'on':
  pull_request: {}
  merge_group: {}
  push:
    branches:
    - main
  workflow_dispatch:
    inputs:
      ref:
        description: The branch, tag or commit to build
        type: string
permissions: {}
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
defaults:
  run:
    shell: bash
env:
  PIN: wheelyard @ file:..%2F..
  NIGHTLY: ''
  WHEELYARD_CACHE: ~/.wy
  CCACHE_MAXSIZE: 500M
  GIT_CONFIG_PARAMETERS: '''core.autocrlf=false'' ''core.longpaths=true'' ''url.https://github.com/.insteadOf=git@github.com:'' ''url.https://github.com/.insteadOf=ssh://git@github.com/'''
  WHEELYARD_CONTAINER: required
jobs:
  plan:
    name: plan
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    env:
      WHEELYARD_CONTAINER: never
    outputs:
      commit: ${{ steps.ref.outputs.commit }}
      trusted: ${{ steps.ref.outputs.trusted }}
      needed: ${{ steps.plan.outputs.needed }}
    steps:
    - if: inputs.ref
      uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      with:
        fetch-depth: 0
        persist-credentials: false
    - if: inputs.ref
      id: hash
      name: Expand a short hash
      env:
        REF: ${{ inputs.ref }}
      run: |
        if [[ $REF =~ ^[0-9a-fA-F]{4,39}$ ]] && ! git show-ref --quiet "$REF"; then
          commit=$(git rev-parse --verify "$REF^{commit}")
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
        fi
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      with:
        ref: ${{ steps.hash.outputs.commit || inputs.ref }}
        fetch-depth: 0
        persist-credentials: false
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: '3.13'
    - name: Install wheelyard
      run: python -P -m pip install --quiet "$PIN"
      working-directory: examples/adder
    - id: ref
      name: Fix the commit for the other jobs
      env:
        REF: ${{ inputs.ref }}
        BRANCH: main
      run: |
        echo "commit=$(git rev-parse HEAD)" >> "$GITHUB_OUTPUT"
        merged=$(git for-each-ref --contains HEAD "refs/remotes/origin/$BRANCH" refs/tags)
        if [ -z "$REF" ] || [ -n "$merged" ]; then echo trusted=true >> "$GITHUB_OUTPUT"; fi
    - id: plan
      name: plan
      run: wheelyard plan ${NIGHTLY:+--nightly} --outputs "$GITHUB_OUTPUT"
      env:
        WHEELYARD_SHARED_CACHE: ''
      working-directory: examples/adder
  llvm:
    name: llvm ${{ matrix.name }}
    needs:
    - plan
    if: needs.plan.outputs.needed == 'true'
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
        - name: linux-x86_64
          platform: linux-x86_64
          runner: ubuntu-24.04
          arch: x86_64
          variant: ''
          launchers: ''
          container: 'yes'
        - name: linux-aarch64
          platform: linux-aarch64
          runner: ubuntu-24.04-arm
          arch: aarch64
          variant: ''
          launchers: ''
          container: 'yes'
        - name: macos-arm64
          platform: macos-arm64
          runner: macos-15
          arch: arm64
          variant: ''
          launchers: ''
          container: 'yes'
        - name: windows-x86_64
          platform: windows-x86_64
          runner: windows-2022
          arch: x86_64
          variant: ''
          launchers: ''
          container: 'yes'
        - name: windows-arm64
          platform: windows-arm64
          runner: windows-11-arm
          arch: arm64
          variant: ''
          launchers: ''
          container: 'yes'
    env:
      ARCH: ${{ matrix.arch }}
      VARIANT: ${{ matrix.variant }}
      CONTAINER: ${{ matrix.container }}
    timeout-minutes: 360
    steps:
    - name: Free disk space
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      run: sudo rm -rf /usr/share/dotnet /usr/local/lib/android /usr/local/.ghcup
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      with:
        ref: ${{ needs.plan.outputs.commit }}
        fetch-depth: 0
        persist-credentials: false
    - if: matrix.platform == 'windows-arm64'
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: |-
          3.11
          3.14
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: '3.13'
    - name: Lock the compiler for Arm machines
      if: matrix.platform == 'linux-aarch64'
      run: |
        cd examples/adder
        ../../scripts/wheelyard lock --arch aarch64
        mv env/*lock.yml ../../env
        rm -r env
    - name: Install wheelyard
      run: python -P -m pip install --quiet "$PIN"
      working-directory: examples/adder
    - id: plan
      name: plan
      run: wheelyard plan --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} --outputs "$GITHUB_OUTPUT"
      env:
        WHEELYARD_SHARED_CACHE: ''
      working-directory: examples/adder
    - id: llvm
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ${{ runner.temp }}/llvm
        key: llvm/${{ steps.plan.outputs.llvm }}
    - if: steps.llvm.outputs.cache-hit != 'true'
      id: ccache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ~/.wy/ccache
        key: llvm-ccache/${{ matrix.name }}/${{ steps.plan.outputs.llvm }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: llvm-ccache/${{ matrix.name }}/
    - if: steps.llvm.outputs.cache-hit != 'true'
      id: unfinished
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ~/.wy/builds/${{ steps.plan.outputs.llvm }}
        key: llvm-unfinished/${{ steps.plan.outputs.llvm }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: llvm-unfinished/${{ steps.plan.outputs.llvm }}/
    - name: Make the folder for LLVM
      run: mkdir -p "$RUNNER_TEMP/llvm"
    - name: build_llvm
      run: wheelyard build-llvm --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --push
      env:
        WHEELYARD_LLVM_BUDGET: '19800'
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - if: needs.plan.outputs.trusted == 'true' && steps.llvm.outcome == 'success' && steps.llvm.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ${{ runner.temp }}/llvm
        key: llvm/${{ steps.plan.outputs.llvm }}
    - if: always() && github.ref == 'refs/heads/main' && needs.plan.outputs.trusted == 'true' && steps.ccache.outcome == 'success' && steps.ccache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ~/.wy/ccache
        key: llvm-ccache/${{ matrix.name }}/${{ steps.plan.outputs.llvm }}/${{ github.run_id }}-${{ github.run_attempt }}
    - if: (failure() || cancelled()) && needs.plan.outputs.trusted == 'true' && steps.unfinished.outcome == 'success' && steps.unfinished.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: ~/.wy/builds/${{ steps.plan.outputs.llvm }}
        key: llvm-unfinished/${{ steps.plan.outputs.llvm }}/${{ github.run_id }}-${{ github.run_attempt }}
    - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-${{ matrix.name }}
        path: ${{ runner.temp }}/llvm
        retention-days: 2
        overwrite: true
        include-hidden-files: true
        if-no-files-found: ignore
        compression-level: 0
  wheels:
    name: wheels ${{ matrix.name }}
    needs:
    - plan
    - llvm
    if: needs.plan.outputs.needed == 'true'
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
        - name: linux-x86_64
          platform: linux-x86_64
          runner: ubuntu-24.04
          arch: x86_64
          variant: ''
          llvm: linux-x86_64
          container: ''
        - name: linux-aarch64
          platform: linux-aarch64
          runner: ubuntu-24.04-arm
          arch: aarch64
          variant: ''
          llvm: linux-aarch64
          container: ''
        - name: macos-arm64
          platform: macos-arm64
          runner: macos-15
          arch: arm64
          variant: ''
          llvm: macos-arm64
          container: ''
        - name: windows-x86_64
          platform: windows-x86_64
          runner: windows-2022
          arch: x86_64
          variant: ''
          llvm: windows-x86_64
          container: ''
        - name: windows-arm64
          platform: windows-arm64
          runner: windows-11-arm
          arch: arm64
          variant: ''
          llvm: windows-arm64
          container: ''
    env:
      ARCH: ${{ matrix.arch }}
      VARIANT: ${{ matrix.variant }}
      CONTAINER: ${{ matrix.container }}
    timeout-minutes: 360
    steps:
    - name: Let the smoke test make its sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      with:
        ref: ${{ needs.plan.outputs.commit }}
        fetch-depth: 0
        persist-credentials: false
    - if: matrix.platform == 'windows-arm64'
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: |-
          3.11
          3.14
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: '3.13'
    - name: Lock the compiler for Arm machines
      if: matrix.platform == 'linux-aarch64'
      run: |
        cd examples/adder
        ../../scripts/wheelyard lock --arch aarch64
        mv env/*lock.yml ../../env
        rm -r env
    - name: Install wheelyard
      run: python -P -m pip install --quiet "$PIN"
      working-directory: examples/adder
    - id: ccache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: |-
          ~/.wy/ccache
          ~/.wy/store/mlir-python
        key: wheels/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: wheels/${{ matrix.name }}/
    - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c
      with:
        pattern: llvm-${{ matrix.llvm }}
        path: ${{ runner.temp }}/llvm
        merge-multiple: true
    - name: Make the folder for LLVM
      run: mkdir -p "$RUNNER_TEMP/llvm"
    - name: build_cuda
      run: wheelyard build-cuda --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --require-cached --annotations
      env:
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - name: wheels
      run: wheelyard wheels --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --require-cached --annotations
      env:
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - name: check_size
      run: wheelyard check-size --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --require-cached --annotations
      env:
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - name: audit
      run: wheelyard audit --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --require-cached --annotations
      env:
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - name: smoke
      run: wheelyard smoke --arch "$ARCH" ${VARIANT:+--variant "$VARIANT"} ${NIGHTLY:+--nightly} ${CONTAINER:+--container} --require-cached --annotations
      env:
        WHEELYARD_SHARED_CACHE: ${{ runner.temp }}/llvm
      working-directory: examples/adder
      timeout-minutes: 345
    - if: always() && github.ref == 'refs/heads/main' && needs.plan.outputs.trusted == 'true' && steps.ccache.outcome == 'success' && steps.ccache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae
      with:
        path: |-
          ~/.wy/ccache
          ~/.wy/store/mlir-python
        key: wheels/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
    - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-${{ matrix.name }}
        path: examples/adder/wheelhouse
        retention-days: 2
        overwrite: true
        include-hidden-files: true
        if-no-files-found: ignore
        compression-level: 0
  gather:
    name: gather
    needs:
    - plan
    - wheels
    if: ${{ !cancelled() && needs.plan.outputs.needed != 'false' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
    - name: Fail, since a build did not pass
      if: needs.wheels.result != 'success'
      run: exit 1
    - if: github.event.repository.visibility != 'public'
      name: Write the note that replaces the other jobs' artifacts
      run: echo 'Emptied to save storage. Re-run all jobs.' > "$RUNNER_TEMP/emptied.txt"
    - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      with:
        ref: ${{ needs.plan.outputs.commit }}
        fetch-depth: 0
        persist-credentials: false
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: '3.13'
    - name: Install wheelyard
      run: python -P -m pip install --quiet "$PIN"
      working-directory: examples/adder
    - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c
      with:
        pattern: wheelhouse-*
        path: ${{ runner.temp }}/gathered
    - name: gather
      run: wheelyard gather --from "$RUNNER_TEMP/gathered"
      working-directory: examples/adder
    - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: release
        path: examples/adder/wheelhouse
        retention-days: ${{ github.event.repository.visibility != 'public' && '2' || '7' }}
        overwrite: true
        include-hidden-files: true
        if-no-files-found: ignore
        compression-level: 0
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-linux-x86_64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-linux-aarch64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-macos-arm64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-windows-x86_64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: wheelhouse-windows-arm64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-linux-x86_64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-linux-aarch64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-macos-arm64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-windows-x86_64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
    - if: github.event.repository.visibility != 'public'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a
      with:
        name: llvm-windows-arm64
        path: ${{ runner.temp }}/emptied.txt
        overwrite: true
        retention-days: 1
      continue-on-error: true
