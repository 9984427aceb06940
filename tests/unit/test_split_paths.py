"""What a package's code does with its library decides whether a split may move that."""

import pytest
from support.plain import PlainBuilder

from wheelyard._split import python_paths
from wheelyard._systems.linux.split.direct_uses import LinuxUses
from wheelyard._wheel.unpacked import UnpackedWheel

LIBRARY = "demo/runtime/librt.so"
PATHS = b"""
from pathlib import Path
HERE = Path(__file__).parent
REAL = Path(__file__).resolve().parent
def runtime():
    return HERE / "runtime" / "librt.so"
"""
UNKNOWN = {"copies", "gives read() a path to"}
HOLDER = "class A:\n def __init__(self): self.file = runtime()\n"
DATA = {"demo/files.json": b'{"rt": "runtime/librt.so"}', "demo/other.json": b'{"rt": "rt.h"}'}


@pytest.mark.parametrize(
    ("code", "verbs"),
    [
        ("shutil.copy(paths.runtime(), out)", {"copies"}),
        ("def put(file): shutil.copy2(file, out)\nput(runtime())", {"copies"}),
        ("shutil.copytree(HERE / 'runtime', out)", {"copies"}),
        ("for f in (HERE / 'runtime').iterdir(): shutil.copy(f, out)", {"copies"}),
        ("for f in glob.glob(f'{__path__[0]}/runtime/*.so'): shutil.copy(f, out)", {"copies"}),
        ("shutil.copy(os.path.join(HERE, 'runtime', 'lib%s.so' % kind), out)", {"copies"}),
        ("subprocess.run(['cp', str(runtime()), out])", {"copies"}),
        ("zipfile.ZipFile(out, 'w').write(runtime())", {"copies"}),
        ("def put(out, file=runtime()): shutil.copy(file, out)", {"copies"}),
        ("for kind, file in {'cpu': runtime()}.items(): shutil.copy(file, out)", {"copies"}),
        ("def each(): yield runtime()\nfor f in each(): shutil.copy(f, out)", {"copies"}),
        ("class A:\n def __init__(self, f): shutil.copy(f, out)\nA(runtime())", {"copies"}),
        ("class A: file: Path\na = A(file=runtime())\nshutil.copy(a.file, out)", {"copies"}),
        ("for f in filter(Path.exists, [runtime()]): shutil.copy(f, out)", {"copies"}),
        ("from shutil import copy as cp\ncp(runtime(), out)", {"copies"}),
        ("from .paths import runtime as rt\nos.symlink(rt(), out)", {"copies"}),
        ("def put(*files): shutil.copy(files[1], out)\nput(source, runtime())", {"copies"}),
        ("def f():\n rt = runtime()\n def g(): shutil.copy(rt, out)", {"copies"}),
        ("def f():\n global RT\n RT = runtime()\ndef g(): shutil.copy(RT, out)", {"copies"}),
        ("files = {}\nfiles['rt'] = runtime()\nshutil.copy(files[kind], out)", {"copies"}),
        ("pool.submit(shutil.copy, runtime(), out)", {"gives submit() a path to"}),
        ("files = []\nfiles.append(runtime())\nshutil.copy(files[0], out)", {"copies"}),
        ("def put(*, file): shutil.copy(file, out)\nput(file=runtime())", {"copies"}),
        ("def put(file): shutil.copy(file, out)\nput(**{'file': runtime()})", {"copies"}),
        ("def put(**files): shutil.copy(files['rt'], out)\nput(rt=runtime())", {"copies"}),
        ("@property\ndef rt(self): return runtime()\nshutil.copy(jit.rt, out)", {"copies"}),
        ("for entry in os.scandir(HERE): shutil.copy(entry.path, out)", {"copies"}),
        ("def put(name): shutil.copy(HERE / 'runtime' / name, out)", {"copies"}),
        ("def put(name): shutil.copy(os.path.join(HERE, 'runtime', name), out)", {"copies"}),
        ("def put(name): shutil.copy(f'{HERE}/runtime/{name}', out)", {"copies"}),
        ("def put(name): shutil.copy(HERE / 'runtime' / name, out)\nput('rt.h')", set()),
        ("def put(name): shutil.copy(HERE / 'include' / name, out)", set()),
        ("for f in json.load(open(HERE / 'files.json')): shutil.copy(HERE / f, out)", {"copies"}),
        ("ini.read(HERE / 'files.json')\nshutil.copy(HERE / ini['a']['b'], out)", UNKNOWN),
        ("CDLL(HERE / json.load(open(HERE / 'files.json'))['rt'])", set()),
        ("shutil.copy(HERE / json.load(open(HERE / 'other.json'))['rt'], out)", set()),
        ("raise OSError(f'install {runtime()}')", set()),
        (f"{HOLDER}class B(A):\n def put(self): shutil.copy(self.file, out)", {"copies"}),
        (f"{HOLDER}class B:\n def put(self): shutil.copy(self.file, out)", set()),
        (f"{HOLDER}shutil.copy(A().file, out)", {"copies"}),
        ("board.upload(name == runtime())", set()),
        ("board.upload(runtime())", {"gives upload() a path to"}),
        ("runtime().copy_into(out)", {"gives copy_into() a path to"}),
        ("load = ctypes.CDLL\nif runtime().exists(): load(runtime()).start()", set()),
        ("data = runtime().read_bytes()", {"reads"}),
        ("(importlib.resources.files('demo') / 'runtime/librt.so').open('rb')", {"reads"}),
        ("def key(): return hashlib.sha256(open(runtime(), 'rb').read())", {"hashes"}),
        ("os.environ['LD_PRELOAD'] = str(runtime())", {"preloads"}),
        ("run(tool, env=dict(os.environ, LD_PRELOAD=runtime()))", {"preloads"}),
        ("run(tool, env={'LD_PRELOAD': runtime()})", {"preloads"}),
        ("CDLL(str(REAL / 'runtime/librt.so'))", {"resolves"}),
        ("CDLL(os.path.realpath(runtime()))", {"resolves"}),
        ("not Python at all\nshutil.copy(runtime(), out)", {"copies"}),
        ("CDLL(str(runtime()))\nshutil.copy(source, out)", set()),
        ("CDLL(str(runtime()))\nopen(REAL / 'table.json')", set()),
        ("CDLL(str(runtime()))\nshutil.copytree(HERE / 'include', out)", set()),
        ("for f in HERE.rglob('*.h'): shutil.copy(f, out)", set()),
        ("log.write(' '.join(['cc', str(runtime())]))", set()),
    ],
)
def test_a_path_is_followed_to_its_use(code, verbs):
    modules = {"demo/__init__.py": f"import shutil\n{code}".encode(), "demo/paths.py": PATHS}
    uses = python_paths.uses(modules, [LIBRARY], DATA.items())
    assert {use.verb for use in uses if use.path.may_be(LIBRARY) and not use.is_load} - {
        python_paths.SEARCHES
    } == verbs


def test_an_archive_is_followed_to_the_module_that_fills_it():
    modules = {
        "demo/paths.py": PATHS,
        "demo/fill.py": b"def fill(bundle): bundle.add(runtime())",
        "demo/pack.py": b"with tarfile.open(out, 'w') as tar: fill(tar)",
    }
    uses = python_paths.uses(modules, [LIBRARY])
    assert {use.verb for use in uses if use.path.may_be(LIBRARY)} == {"copies"}


@pytest.mark.parametrize(
    ("code", "stays"),
    [
        ('dlopen("librt.so", 2)', False),
        ('dlopen(name, 2); fopen("librt.so", "rb")', True),
        ('dlopen(name, 2); sprintf(name, "%s/%srt.so", "", name + 9); fopen(name, "rb")', True),
        ('dlopen(name, 2); fopen("table.json", "rb")', False),
    ],
)
def test_a_binary_that_names_a_library_and_reads_files_keeps_it(
    tmp_path, context, needs, code, stays
):
    needs("gcc")
    plain = PlainBuilder(tmp_path / "plain", context)
    plain.library(f"w/{LIBRARY}", "int answer;")
    source = f"#include <dlfcn.h>\n#include <stdio.h>\nvoid run(char *name) {{ {code}; }}"
    plain.library("w/demo/m.so", source)
    tree = UnpackedWheel.unpack(plain.pack(), plain.site)
    binaries = {tree.member(binary.path): binary for binary in tree.binaries()}
    assert bool(LinuxUses(tree, binaries, ()).of_path(LIBRARY)) == stays
