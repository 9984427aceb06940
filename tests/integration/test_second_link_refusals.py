"""Each reason why a binary keeps its first link, from one real build.

A record has no copy of an input from outside the build's folder. So the build can change what a
second link gives, by replacing such a file with one of the same size and time.
"""

import json
import sys

import pytest
from support.project import MLIR_21, Project, run

from wheelyard._link import recorder, records
from wheelyard._wheel import archive

WIDTH = """
namespace llvm { unsigned getULEB128Size(unsigned long); }
extern "C" int width() { return llvm::getULEB128Size(300); }
"""
BUILD = """
set -e
here=$PWD
g++ -fPIC -c width.cpp
link() {
  name=$1; shift
  g++ -shared "$here/width.o" "$@" -l:libLLVMSupport.a -l:libLLVMDemangle.a -lpthread -ldl \\
    -Wl,-soname,lib$name.so -o "$here/demo/lib$name.so"
}
object() { echo "$2" | gcc -fPIC -c -xc - -o "$1"; }
alike() { printf '%9000s' >> "$1"; truncate -s 9000 "$1"; touch -d 2020-01-01 "$1"; }
outside() { object "$OUTSIDE/$1" "$2"; alike "$OUTSIDE/$1"; }
script() { echo "$2" > "$OUTSIDE/$1"; alike "$OUTSIDE/$1"; }

link plain
link gnu -fuse-ld=bfd
link unidentified -Wl,--build-id=none -Wl,-u,_ZN4llvm18report_fatal_errorEPKcb

object changed.o 'int changed;'
link changed changed.o
sleep 0.01; touch changed.o

(cd "$OUTSIDE" && link elsewhere)

object member.o 'int member;'
ar rcT libthin.a member.o
link thin -Wl,-u,member libthin.a
rm member.o libthin.a

link loading
patchelf --add-needed libutil.so.1 demo/libloading.so

link appended
echo payload >> demo/libappended.so

object "$OUTSIDE/gone.o" 'int gone;'
link gone "$OUTSIDE/gone.o"
rm "$OUTSIDE/gone.o"

outside less.o 'int lost;'
link less "$OUTSIDE/less.o"
outside less.o ''

outside more.o 'int more(void) { return 0; }'
link more "$OUTSIDE/more.o"
outside more.o 'int getppid(void); int more(void) { return getppid(); }'

outside runtime.o 'int more(void) { return 0; }'
link runtime "$OUTSIDE/runtime.o"
outside runtime.o 'int _ZSt20__throw_domain_errorPKc(char *);
  int more(void) { return _ZSt20__throw_domain_errorPKc(0); }'

script needs.ld '/* Nothing. */'
link needs -Wl,--push-state,--no-as-needed "$OUTSIDE/needs.ld" -Wl,--pop-state
script needs.ld 'INPUT(-lutil)'

script failing.ld '/* Nothing. */'
link failing "$OUTSIDE/failing.ld"
script failing.ld 'INPUT(-lnowhere)'

object section.o '__attribute__((used, section(".demo.table"))) static int table = 1;'
link section section.o -Wl,--no-gc-sections
"""
REASONS = {
    "changed": "changed.o was changed or removed after the link",
    "loading": "the build edited its section of needed libraries",
    "appended": "the build added data to its end",
    "gone": "gone.o was changed or removed after the link",
    "failing": "the second link of libfailing.so failed",
    "less": "a second link does not export lost",
    "more": "a second link would import getppid",
    "needs": "a second link would load other libraries",
    "section": "a second link would drop its section .demo.table",
}
LOADER = "_ZN4llvm12PluginLoaderaSERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def project_with(folder, script, source=WIDTH):
    project = Project(folder / "my project").plain(MLIR_21)
    project.write("width.cpp", source)
    project.write("build.sh", f"OUTSIDE='{folder}'\n{script}")
    project.write("hook.py", "import subprocess; subprocess.check_call(['sh', 'build.sh'])")
    return project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    project = project_with(folder, BUILD)
    log = project.call("wheels")
    archive.unpack(project.wheel, folder / "site")
    return log, folder / "site"


@pytest.mark.parametrize(("name", "reason"), REASONS.items(), ids=REASONS)
def test_the_first_link_stands_and_works(built, name, reason):
    log, site = built
    assert f"demo/lib{name}.so keeps its first link: {reason}" in log
    code = f"import ctypes; print(ctypes.CDLL('demo/lib{name}.so').width())"
    assert run(sys.executable, "-c", code, cwd=site) == "2\n"


@pytest.mark.parametrize("name", ["plain", "gnu", "unidentified", "elsewhere", "thin", "runtime"])
def test_links_of_every_shape_are_repeated(built, name):
    assert f"repeated the link of demo/lib{name}.so" in built[0]


@pytest.mark.parametrize("version", [None, 1, recorder.FORMAT + 1])
def test_only_a_record_of_a_later_format_is_refused(tmp_path, version):
    record = {"cwd": "/build", "build": "/build", "cache": "/cache", "arguments": ["/build/a.o"]}
    record |= {"changed": [], "sections": {}} | ({"format": version} if version else {})
    (tmp_path / "links/1234").mkdir(parents=True)
    (tmp_path / "links/1234/link.json").write_text(json.dumps(record))
    (stored,) = records.read(tmp_path / "links", tmp_path / "cache")
    if version == recorder.FORMAT + 1:
        with pytest.raises(records.CannotRepeatLinkError, match="by a later wheelyard"):
            stored.restore(tmp_path / "again")
    else:
        assert stored.restore(tmp_path / "again").command == ["ld.lld", f"{tmp_path}/again/a.o"]


@pytest.mark.parametrize("is_called", [True, False])
def test_only_a_loader_that_the_project_calls_makes_a_host(tmp_path, is_called):
    script = BUILD.partition("link plain")[0] + f"link host -Wl,-u,{LOADER}"
    call = f'extern "C" void {LOADER}(); void load() {{ {LOADER}(); }}'
    project = project_with(tmp_path, script, WIDTH + call * is_called)
    log = project.call("wheels", status=2 if is_called else 0)
    assert ("libhost.so loads plugins with LLVM's -load option" in log) == is_called
    assert ("repeated the link of demo/libhost.so" in log) != is_called
