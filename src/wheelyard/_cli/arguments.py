"""The arguments of the stages, each declared once. The table of stages names them."""

import dataclasses
from pathlib import Path

from wheelyard._cli.command import argument, checked, repeatable, switch
from wheelyard._config import values

VERBOSE = switch("--verbose", "stream the output of every tool", short="-v")

_ARGUMENTS = (
    argument(
        "index",
        "testpypi, pypi, github, local, an upload URL or a section of ~/.pypirc; for a static"
        " index, github-pages, s3://BUCKET/PREFIX or folder:PATH",
        nargs="?",
        metavar="INDEX",
    ),
    repeatable(
        "--arch",
        "ARCH",
        "x86_64 or aarch64 (arm64), by default this machine's",
        action="extend",
        type=lambda text: text.split(","),
    ),
    repeatable("--variant", "NAME", "take only this variant"),
    repeatable("--python", "VERSION", "take only this one of the config's Pythons"),
    switch("--nightly", "take the version from the commit's time"),
    argument("--name", "another name, for a trial upload", type=checked(values.distribution)),
    argument("--version", "another version, for a trial upload", type=checked(values.version)),
    argument(
        "--run",
        "apply the overrides of this kind of run, whatever the checkout is",
        choices=("dev", "tag", "nightly"),
    ),
    switch("--container", "run every build stage in the container"),
    switch("--from-source", "build LLVM, even if the config declares a prebuilt"),
    switch("--require-cached", "fail if LLVM would have to be built"),
    switch("--push", "save a source build of LLVM to the shared cache"),
    argument(
        "--jobs",
        "how many files each build compiles at once; by default, as many as the machine allows",
        type=checked(lambda text: values.positive(values.whole_number(text))),
        metavar="N",
    ),
    switch("--incremental", "go on in the last build's folder; never for a tag or a nightly"),
    switch("--annotations", "print the audit's findings for GitHub Actions"),
    switch("--explain", "say why LLVM's cache key is new, and build nothing"),
    switch("--find-components", "list what the project uses of LLVM, and compile nothing"),
    switch("--dry-run", "stop before the first byte is uploaded"),
    switch("--allow-dirty", "let a trial upload uncommitted or incremental work"),
    switch("--json", "print the result as JSON"),
    repeatable("--from", "DIR", "a folder with wheelhouses in it", type=Path),
    argument(
        "--max-size", "a size limit, such as 100MB", type=checked(values.size), metavar="SIZE"
    ),
    argument("--against", "say what changed since this wheel", type=Path, metavar="WHEEL"),
    argument("--html", "write a treemap of the sizes", type=Path, metavar="FILE"),
    argument("--outputs", "add a CI step's outputs to this file", type=Path, metavar="FILE"),
)
BY_NAME = {declared.name: declared for declared in _ARGUMENTS}
BY_NAME["needed index"] = dataclasses.replace(BY_NAME["index"], is_needed=True)
