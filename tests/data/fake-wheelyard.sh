#!/bin/bash
# Stands in for wheelyard in a workflow: it notes each command, and leaves the files that the real
# one leaves. LLVM takes $LLVM_RUNS runs to finish, and the command $STUCK outlasts its job.
set -e
echo "$(git rev-parse HEAD) $*" >> "$COMMANDS"
cache=${WHEELYARD_CACHE/#\~/$HOME}
case "$*" in
  *"--run tag"*) key=tag ;;
  *--nightly*) key=nightly ;;
  *) key=$([ "$GITHUB_REF_TYPE" = tag ] && echo tag || echo dev) ;;
esac
[ -n "$KEY_FOLLOWS_RUN" ] || key=dev

case "$1" in
  plan)
    printf 'needed=%s\nllvm=%s\n' "${NEEDED:-true}" $key >> "$GITHUB_OUTPUT"
    echo "device=${DEVICE_TARGETS:-[]}" >> "$GITHUB_OUTPUT" ;;
  build-llvm)
    [ -e "$WHEELYARD_SHARED_CACHE/$key" ] && exit
    [ ! -e "$cache/ccache" ] || echo "LLVM's files are in ccache"
    mkdir -p "$cache/builds/$key" "$cache/ccache"
    echo compiled LLVM | tee -a "$cache/builds/$key/runs"
    [ "$STUCK" != "$1" ] || exit 124
    if [ "$(wc -l < "$cache/builds/$key/runs")" -lt "${LLVM_RUNS:-1}" ]; then
      [ -n "$WHEELYARD_LLVM_BUDGET" ] && exit 75 || exit 124
    fi
    rm -r "$cache/builds/$key"
    touch "$WHEELYARD_SHARED_CACHE/$key" ;;
  wheels)
    [ -z "$WHEELYARD_SHARED_CACHE" ] || test -e "$WHEELYARD_SHARED_CACHE/$key"
    [ ! -e "$cache/ccache" ] || echo ccache is warm
    mkdir -p "$cache/ccache" wheelhouse/.wheelyard
    [ "$STUCK" != "$1" ] || exit 124
    touch wheelhouse/.wheelyard/record "wheelhouse/demo-$ARCH$VARIANT.whl" ;;
  gather)
    mkdir wheelhouse
    for folder in "$3"/*; do cp -r "$folder/." wheelhouse; done ;;
  smoke-device)
    test -e wheelhouse/.wheelyard/record
    [ "$STUCK" != "$1" ] || exit 124 ;;
  compare | publish | verify)
    test -e wheelhouse/.wheelyard/record ;;
esac
