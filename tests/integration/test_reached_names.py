"""Each way to reach a name gives the same raw and released, with a shared and a static LLVM.

A seed picks the ways that one wheel uses, and gives each a function of LLVM's that no other way
mentions. So no way can pass because another kept its name.
"""

import json
import random
import sys
import uuid
from dataclasses import dataclass, field

import pytest
from support.project import MLIR_21, Project, run

from wheelyard._wheel import archive

# Each takes no argument and returns a type. None starts with another's name.
TYPES = ["Int8", "Int16", "Int32", "Int64", "Half", "Float", "Double", "Void", "Label", "FP128"]
LINKAGES = {
    "shared": '-l:libLLVM.so.21.1 -Wl,-rpath,"$WHEELYARD_LIBRARIES"',
    "static": "-Wl,--start-group -l:libLLVMCore.a -l:libLLVMRemarks.a -l:libLLVMBinaryFormat.a"
    " -l:libLLVMBitstreamReader.a -l:libLLVMTargetParser.a -l:libLLVMSupport.a"
    " -l:libLLVMDemangle.a -Wl,--end-group -lz -lzstd",
}
CORE = """
#include <dlfcn.h>
#include <cstdio>
extern "C" int LLVMGetTypeKind(void *);
namespace llvm { class Type; unsigned getULEB128Size(unsigned long); }
extern "C" int kind(void *(*make)()) { return make ? LLVMGetTypeKind(make()) : -1; }
extern "C" unsigned width() { return llvm::getULEB128Size(300); }
void *find(const char *name) {
  Dl_info self;
  dladdr((void *)kind, &self);
  return dlsym(dlopen(self.dli_fname, RTLD_NOW), name);
}
"""
INIT = """
import ctypes
lib = ctypes.CDLL(__path__[0] + "/libcore.so")
"""


@dataclass
class Way:
    """`result` is an expression that runs outside the wheel. `$` stands for the type's name."""

    result: str
    python: str = ""
    native: str = ""
    files: dict = field(default_factory=dict)


WAYS = {
    "an attribute": Way("lib.kind(demo.attribute())", "def attribute(): return lib.LLVM$Type"),
    "an f-string": Way(
        "lib.kind(demo.formatted('Type'))", 'def formatted(end): return lib[f"LLVM${end}"]'
    ),
    "a joined name": Way(
        "lib.kind(demo.joined('Type'))", 'def joined(end): return getattr(lib, "LLVM$" + end)'
    ),
    "a prototype": Way("lib.kind(lib.LLVM$Type)", files={"api.cdef": "void *LLVM$Type(void);"}),
    "a header": Way("lib.kind(lib.LLVM$Type)", files={"api.h": "void *LLVM$Type(void);"}),
    "IR": Way("lib.kind(lib.LLVM$Type)", files={"code.ll": "declare ptr @LLVM$Type()"}),
    "dlsym": Way(
        "lib.by_dlsym()",
        native='extern "C" int by_dlsym() { return kind((void *(*)())find("LLVM$Type")); }',
    ),
    "snprintf": Way(
        "lib.by_snprintf(b'Type')",
        native="""extern "C" int by_snprintf(const char *end) {
          char name[40];
          std::snprintf(name, sizeof name, "LLVM$%s", end);
          return kind((void *(*)())find(name));
        }""",
    ),
    "the project's C function": Way(
        "lib.mlirDemoAnswer()", native='extern "C" int mlirDemoAnswer() { return 42; }'
    ),
    "the project's function in mlir::": Way(
        "lib._ZN4mlir4demo6answerEv(), lib._ZN4mlir4demo5twiceIiEET_S2_(4)",
        native="""namespace mlir { namespace demo {
          int answer() { return 43; }
          template <class T> T twice(T x) { return 2 * x; }
          template int twice(int);
        } }""",
    ),
    "the project's function with LLVM's type": Way(
        "lib._ZN4demo6isNullEPN4llvm4TypeE(None)",
        native="namespace demo { int isNull(llvm::Type *type) { return !type; } }",
    ),
}


def released(folder, linkage, ways, types, libraries=""):
    """Build a project that uses these ways. Return the folders of its raw and released files."""
    project = Project(folder / "my project").plain(MLIR_21)
    python, native = f"# {uuid.uuid4()}{INIT}", CORE
    for name, way in ways.items():
        python += way.python.replace("$", types[name]) + "\n"
        native += way.native.replace("$", types[name]) + "\n"
        for file, text in way.files.items():
            project.write(f"demo/{file}", text.replace("$", types[name]))
    project.write("demo/__init__.py", python)
    project.write("core.cpp", native)
    flags = f"{LINKAGES[linkage]} {libraries} -ldl -lpthread"
    project.write("build.sh", f"g++ -fPIC -shared core.cpp {flags} -o demo/libcore.so")
    hook = "import shutil, subprocess\nsubprocess.check_call(['sh', 'build.sh'])\n"
    project.write("hook.py", f"{hook}shutil.copytree('demo', {str(folder / 'raw/demo')!r})")
    log = project.call("wheels")
    assert {"shared": "relinked libLLVM", "static": "repeated the link of demo/libcore.so"}[
        linkage
    ] in log
    archive.unpack(project.wheel, folder / "released")
    return folder / "raw", folder / "released"


def evaluate(site, expressions):
    code = "import demo, json\nlib = demo.lib\n"
    code += f"print(json.dumps({{name: eval(text) for name, text in {expressions!r}.items()}}))"
    return json.loads(run(sys.executable, "-c", code, cwd=site))


@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize(("seed", "linkage"), list(enumerate(LINKAGES)))
def test_what_the_raw_wheel_reaches_the_released_one_does(tmp_path, seed, linkage, half):
    generator = random.Random(seed)
    names = generator.sample(sorted(WAYS), len(WAYS))[half::2]
    unreached, *used = generator.sample(TYPES, len(names) + 1)
    types = dict(zip(names, used, strict=True))
    raw, result = released(tmp_path, linkage, {name: WAYS[name] for name in names}, types)

    expressions = {name: WAYS[name].result.replace("$", types[name]) for name in names}
    expressions["linked"] = "lib.width()"
    expressions["unreached"] = f"hasattr(lib, 'LLVM{unreached}Type')"
    before, after = (evaluate(site, expressions) for site in (raw, result))
    assert (before.pop("unreached"), after.pop("unreached")) == (True, False)
    assert -1 not in before.values()
    assert after == before


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_name_that_only_a_bundled_library_looks_up_stays(tmp_path, linkage):
    names = ("LLVMInt8Type", "_ZN4llvm14getSLEB128SizeEl")
    (tmp_path / "names.c").write_text("const char *names[] = {" + json.dumps(names)[1:-1] + "};")
    run("gcc", "-shared", "-fPIC", "names.c", "-o", "libnames.so", cwd=tmp_path)
    way = Way(
        "lib.found()",
        native="""extern "C" const char *names[];
        extern "C" int found() { return !!find(names[0]) + !!find(names[1]); }""",
    )
    library = f"-L{tmp_path} -lnames -Wl,-rpath,{tmp_path}"

    sites = released(tmp_path, linkage, {"names": way}, {"names": ""}, library)

    assert [evaluate(site, {"found": way.result})["found"] for site in sites] == [2, 2]
