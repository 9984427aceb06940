"""A program that is linked against a split library with symbol versions runs on an old glibc."""

import pytest
from support.project import run
from support.wheels import make_wheel

from wheelyard._toolchain import solve
from wheelyard._toolchain.env_specs import EnvSpec
from wheelyard._toolchain.locked import LockedEnv
from wheelyard._wheel import archive

LIBRARY = """
const char pad[1100000] = {1};
int counter = 5;
int first(void) { return 1; }
int second(void) { return 20; }
int gone(void) { return 300; }
__asm__(".symver first,answer@V1; .symver second,answer@@V2; .symver gone,retired@V1");
"""
VERSIONS = "V1 { global: answer; retired; counter; local: *; }; V2 { global: answer; } V1;"
NEW_USER = "extern int counter; int answer(void); int main(void) { return answer() + counter; }"
OLD_USER = """
int answer(void), retired(void);
__asm__(".symver answer,answer@V1; .symver retired,retired@V1");
int main(void) { return retired() / 10 + answer(); }
"""


@pytest.fixture
def old_loader(project, context):
    """The locked glibc 2.28 is RHEL's, which lacks the check that others have until 2.30."""
    project.write(
        "env/glibc-x86_64-2.17.yml",
        "channels: [conda-forge]\ndependencies: [sysroot_linux-64=2.17]",
    )
    spec = EnvSpec("glibc-x86_64", "2.17", "linux-64")
    solve.renew(context, spec)
    return next(LockedEnv(context, spec).prefix.glob("*/sysroot/lib64/ld-2.17.so"))


def test_each_version_is_found_behind_the_stand_in(builder, old_loader):
    (builder.folder / "sdk.map").write_text(VERSIONS)
    library = builder.library("libsdk.so", LIBRARY, "-Wl,--version-script=sdk.map")
    folder = builder.folder / "site/demo"
    flags = ["-lsdk", f"-Wl,-rpath,{folder}"]
    builder.program("before", OLD_USER, *flags)

    wheel = make_wheel(builder.folder, {"demo/libsdk.so": library})
    builder.project.call("split", wheel, "-w", "out")
    for file in builder.folder.glob("out/*.whl"):
        archive.unpack(file, folder.parent)
    (builder.folder / "libsdk.so").unlink()
    for linker in ("bfd", "lld"):
        builder.program(linker, NEW_USER, f"-L{folder}", f"-fuse-ld={linker}", *flags)

    assert (folder / "libsdk.so").stat().st_size < 100_000
    for loader in ([], [old_loader, "--library-path", old_loader.parent]):
        for program, status in (("before", 31), ("bfd", 25), ("lld", 25)):
            run(*loader, builder.folder / program, status=status)
