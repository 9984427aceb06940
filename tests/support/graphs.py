"""Random graphs of libraries, built with this machine's compiler, and run raw and repaired.

`python -m support.graphs FIRST COUNT`, in tests/, tries many seeds and prints a tally.
"""

import collections
import contextlib
import io
import os
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from support.wheels import make_wheel
from wheelyard._core.context import open_context
from wheelyard._core.errors import WheelyardError
from wheelyard._passes.standalone import repair as standalone
from wheelyard._wheel import archive

OWN = ("build/p", "build/p/lib", "build/p/more")
OUTSIDE = ("outside/a", "outside/b")
FASTER = "glibc-hwcaps/x86-64-v2"
HOST = """#include <dlfcn.h>
int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    void *module = dlopen(paths[i], RTLD_NOW);
    if (!module) return 1;
    ((void (*)(void))dlsym(module, "PyInit_m"))();
  }
}"""
COMMON = """extern "C" {
int printf(const char *, ...);
void *dlopen(const char *, int), *dlsym(void *, const char *);
}
inline int &calls() { static int count; return count; }
"""


@dataclass
class Node:
    """A library, a module or a program. Namesakes offer the same function."""

    function: str
    folder: str
    file: str
    kind: str = "library"
    needs: list["Node"] = field(default_factory=list)
    opens: "Node | None" = None
    flags: list[str] = field(default_factory=list)
    version: str = ""


def generate(seed):
    """Return nodes in an order in which they can be linked."""
    chance = random.Random(seed)
    nodes = []
    for number in range(chance.randint(2, 4)):
        file = f"libn{number}.so" + chance.choice(["", ".1"])
        version = chance.choice(["", "", f"V{number}"])
        soname = [f"-Wl,-soname,{file}"] if chance.random() < 0.85 else []
        folders = chance.sample([*OWN, *OUTSIDE, *OUTSIDE], chance.choice([1, 1, 1, 2]))
        if chance.random() < 0.15:
            folders.append(f"{folders[0]}/{FASTER}")
        earlier = list(nodes)
        for folder in dict.fromkeys(folders):
            node = Node(f"f{number}", folder, file, flags=list(soname), version=version)
            nodes.append(_connected(node, earlier, chance))
    libraries = list(nodes)
    for number in range(chance.randint(1, 3)):
        kind = chance.choice(["module", "module", "program"])
        file = f"m{number}.so" if kind == "module" else f"tool{number}"
        nodes.append(_connected(Node("run", OWN[0], file, kind), libraries, chance))
    return nodes


def _connected(node, libraries, chance):
    libraries = [library for library in libraries if FASTER not in library.folder]
    count = chance.randint(node.kind != "library", 2)
    picked = chance.sample(libraries, min(count, len(libraries)))
    node.needs = list({library.file: library for library in picked}.values())
    own = [library for library in libraries if library.folder in OWN]
    if own and node.folder in OWN and chance.random() < 0.3:
        node.opens = chance.choice(own)
    reached = list(filter(None, [*node.needs, node.opens]))
    # Some folders are left for the loader to inherit, and some are there for others to inherit.
    folders = [library.folder for library in reached if chance.random() < 0.93]
    folders += [below.folder for library in reached for below in library.needs]
    folders += chance.sample([*OWN, *OUTSIDE], chance.randint(0, 1))
    chance.shuffle(folders)
    entries = [_entry(node, folder, chance) for folder in dict.fromkeys(folders)]
    if entries:
        tags = chance.choice(["enable", "disable"])
        node.flags.append(f"-Wl,--{tags}-new-dtags,-rpath,{':'.join(entries)}")
    if node.kind == "library" and node.needs and chance.random() < 0.1:
        node.flags.append(f"-Wl,--auxiliary,{node.needs[0].file}")
    return node


def _entry(node, folder, chance):
    is_near = node.folder.partition("/")[0] == folder.partition("/")[0]
    if is_near and chance.random() < 0.8:
        return f"$ORIGIN/{os.path.relpath(folder, node.folder)}"
    return f"{{root}}/{folder}"


def build(node, root):
    """Each function says which file it is in, which `who` it reaches, and a shared count."""
    name = f"{node.folder}/{node.file}"
    entry = {"module": "void PyInit_m", "program": "int main"}.get(node.kind)
    body = f'printf("{name} %s %d\\n", who(), ++calls());'
    body += "".join(f"{library.function}();" for library in node.needs)
    if node.opens:
        body += f'if (void *opened = dlopen("{node.opens.file}", 2))'
        body += f'  ((void (*)())dlsym(opened, "{node.opens.function}"))();'
    source = COMMON + f'extern "C" {{ const char *who() {{ return "{name}"; }}\n'
    source += "".join(f"void {library.function}();\n" for library in node.needs)
    source += f"{entry or f'void {node.function}'}() {{ {body} }} }}"
    flags = [flag.replace("{root}", str(root)) for flag in node.flags]
    if node.version:
        (root / "map").write_text(f"{node.version} {{ {node.function}; }};")
        flags.append("-Wl,--version-script=map")
    # The linker takes the first file of a name, so each library is offered in a folder of its own.
    links = root / "links"
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir()
    for library in node.needs:
        shutil.copy(root / library.folder / library.file, links)
        flags.append(f"-l:{library.file}")
    flags += ["-Wl,--allow-shlib-undefined"] if node.kind == "program" else ["-shared"]
    (root / node.folder).mkdir(parents=True, exist_ok=True)
    compiler = ["gcc", "-fPIC", "-pipe", "-fno-exceptions", "-xc++", "-", "-Llinks", "-o", name]
    subprocess.run(
        [*compiler, *flags, "-ldl"],
        input=source.encode(),
        cwd=root,
        check=True,
        capture_output=True,
    )


def outputs(nodes, site, host):
    """Run each program and each module alone, then all modules in one process."""
    commands = [[site / "p" / node.file] for node in nodes if node.kind == "program"]
    modules = [site / "p" / node.file for node in nodes if node.kind == "module"]
    commands += [[host, module] for module in modules]
    commands += [[host, *modules]] if len(modules) > 1 else []
    runs = [subprocess.run(command, capture_output=True, env={}) for command in commands]
    return [None if run.returncode else run.stdout.decode() for run in runs]


def make_host(folder):
    command = ["gcc", "-xc", "-", "-ldl", "-o", folder / "host"]
    subprocess.run(command, input=HOST.encode(), check=True)
    return folder / "host"


def trial(seed, root, host, context):
    """Return `agrees`, `raw fails` or `refused`. Fail if what worked has changed."""
    nodes = generate(seed)
    for node in nodes:
        build(node, root)
    files = [path for path in (root / "build").rglob("*") if path.is_file()]
    members = {path.relative_to(root / "build").as_posix(): path.read_bytes() for path in files}
    modes = dict.fromkeys(members, 0o100755)
    wheel = make_wheel(root, members, "py3-none-linux_x86_64", "p", modes=modes)
    archive.unpack(wheel, root / "raw")
    raw = outputs(nodes, root / "raw", host)
    if not any(raw):
        return "raw fails"
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            (repaired,) = standalone.repair_each(
                context, [wheel], standalone.RepairOptions(root / "out")
            )
    except WheelyardError as error:
        assert not list(root.glob("out/*.whl"))
        return f"refused, {'though all ran' if all(raw) else 'and part failed raw'}: {error.cause}"
    for folder in ("build", "outside"):
        if (root / folder).exists():
            (root / folder).rename(root / f"was-{folder}")
    archive.unpack(repaired.output, root / "site")
    for before, after in zip(raw, outputs(nodes, root / "site", host), strict=True):
        assert before in (None, after), f"seed {seed}: raw:\n{before}repaired:\n{after}"
    return "agrees"


def main(first, count):
    tally = collections.Counter()
    with tempfile.TemporaryDirectory() as folder, open_context(Path(folder)) as context:
        host = make_host(Path(folder))
        for seed in range(first, first + count):
            with tempfile.TemporaryDirectory() as root:
                try:
                    outcome = trial(seed, Path(root), host, context)
                except AssertionError as error:
                    outcome = f"DIFFERS: {error}"
            tally[outcome.partition(":")[0]] += 1
            if outcome.startswith(("DIFFERS", "refused, though")):
                print(seed, outcome, flush=True)
    print(dict(tally))
    return "DIFFERS" in tally


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
