"""The raw wheels that the benchmarks repair."""

import fnmatch
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from wheelyard._build.backend import Backend
from wheelyard._build.inputs import BuildInputs, BuildOptions, Tools
from wheelyard._build.llvm import ProvidedLlvm
from wheelyard._compare import public_index
from wheelyard._config import load, matrix
from wheelyard._llvm.provider import LlvmOptions, Provider
from wheelyard._source.sources import read_sources
from wheelyard._systems import platforms
from wheelyard._toolchain import solve
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._toolchain.python import Python
from wheelyard._wheel import archive

REPOSITORY = Path(__file__).resolve().parents[2]
TVM = "apache-tvm==0.27.0.post1"
PUBLISHED = [TVM, "heir-py==2026.11.1", "iree-base-compiler==3.14.0", "llvmlite==0.50.0"]
PUBLISHED += ["pycde==0.12.1", "tilelang==0.1.16"]


def mlir(context, release):
    return LockedEnv(context, EnvSpec("mlir", release, platforms.host().conda)).prefix


def python(context, version):
    return Python(context, version, platforms.host()).host.prefix / "bin/python"


def example(context, root):
    """Build an example's raw wheel as the pipeline does, but with no CUDA sidecar."""
    (target,) = matrix.targets(load.load(root), (), ())
    tools = Tools(context)
    provider = Provider(context, target, tools.compiler(target), LlvmOptions())
    choice, install = provider.obtain(provider.choose())
    llvm = ProvidedLlvm(choice.key, choice.commit, is_prebuilt=True, install=install)
    sources = read_sources(context, target.config.project)
    build_inputs = BuildInputs(tools, target, sources, llvm, BuildOptions())
    entry = Backend(build_inputs, "3.10").wheel("0.1.0", None)
    return entry.path / entry.facts["file"], install.prefix


def bindings(context):
    """Make a raw wheel of conda-forge's mlir-python-bindings 19.1.7. Return its prefix too."""

    def make(folder):
        micromamba = LockedEnv(context, solve.solver_spec()).prefix / "bin/micromamba"
        packages = ["mlir-python-bindings=19.1.7", "llvmdev=19.1.7", "python=3.12", "zlib"]
        create = [micromamba, "create", "-qy", "--no-rc", "-c", "conda-forge", "-p", folder / "env"]
        subprocess.run([*create, "-r", folder / "root", *packages], check=True, stdout=sys.stderr)
        (record,) = folder.glob("env/conda-meta/mlir-python-bindings-*.json")
        for name in json.loads(record.read_bytes())["files"]:
            _, found, member = name.partition("site-packages/")
            if found and "__pycache__" not in member and not (folder / "env" / name).is_symlink():
                (folder / "tree" / member).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / "env" / name, folder / "tree" / member)
        return {"file": wheel_of(folder / "tree", "mlir", "cp312-cp312").name}

    entry = context.store.get("benchmark", {"input": "bindings"}, make, rooted=True)
    return entry.path / entry.facts["file"], entry.path / "env"


def published(context, requirement):
    def make(folder):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        pip += ["--python-version", "3.12"]
        subprocess.run([*pip, "--only-binary", ":all:", requirement], check=True, stdout=sys.stderr)

    return next(context.store.get("benchmark", {"input": requirement}, make).path.glob("*.whl"))


def release(context, requirement, folder, tags="*"):
    """Download a version's wheels into ``folder``: all, or those whose tags match a pattern."""
    name, _, version = requirement.partition("==")
    folder.mkdir(exist_ok=True)
    for file in public_index.files_of(context, name):
        if fnmatch.fnmatch(file.name, f"*-{version}-{tags}.whl"):
            with file.open() as stream:
                (folder / file.name).write_bytes(stream.read())
    return folder


def sdist(context, requirement):
    def make(folder):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        pip += ["--no-binary", requirement.partition("=")[0]]
        subprocess.run([*pip, requirement], check=True, stdout=sys.stderr)

    return next(context.store.get("benchmark", {"sdist": requirement}, make).path.glob("*.tar.gz"))


def multiplied(wheel, member, copies, folder):
    """Make a wheel with so many differing copies of one large member."""
    tree = folder / f"tree{copies}"
    (tree / "big").mkdir(parents=True)
    with zipfile.ZipFile(wheel) as zipped:
        data = zipped.read(member)
    for number in range(copies):
        (tree / f"big/part{number}.so").write_bytes(data + bytes([number]))
    return wheel_of(tree, f"big{copies}", "py3-none")


def wheel_of(tree, name, tag):
    info = tree / f"{name}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}-linux_x86_64\n"
    )
    wheel = Path(tree.parent, f"{name}-1.0-{tag}-linux_x86_64.whl")
    archive.pack(tree, info.name, wheel, None)
    return wheel
