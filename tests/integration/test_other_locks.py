"""Locks of Debian's packages and of wheels, solved by the real apt and uv, and then installed."""

import pytest
from support.project import run

from wheelyard._core.errors import WheelyardError
from wheelyard._toolchain import debian, env_specs, solve
from wheelyard._toolchain.env_specs import EnvSpec, Package
from wheelyard._toolchain.locked import LockedEnv


def test_a_lock_of_debians_packages_names_no_host_and_installs(project, context, tmp_path):
    env_spec = EnvSpec("debian-mlir", "1.0.0", "linux-64")
    project.write("env/debian-mlir-1.0.0.yml", "channels: [bookworm]\ndependencies: [zlib1g-dev]")
    assert "://" not in solve.renew(context, env_spec).read_text()

    # The package's link is absolute, and must not lead to this machine's own library.
    prefix = LockedEnv(context, env_spec).prefix
    link = prefix / "usr/lib/x86_64-linux-gnu/libz.so"
    assert link.resolve().parent == prefix / "lib/x86_64-linux-gnu"

    (locked,) = env_specs.packages(env_spec, project.root)
    with pytest.raises(WheelyardError, match="does not have its locked hash"):
        debian.install(context, [Package(locked.url, "ab" * 32)], tmp_path / "root")
    assert not (tmp_path / "root").exists()


@pytest.mark.parametrize("platform", ["linux-64", "osx-arm64", "win-64"])
def test_a_lock_of_wheels_has_the_platforms_own_file(project, context, platform):
    env_spec = EnvSpec("tools", "", platform)
    project.write("env/tools.yml", "dependencies: [ninja==1.13.0]")
    assert "://" not in solve.renew(context, env_spec).read_text()

    (ninja,) = LockedEnv(context, env_spec).prefix.glob("bin/ninja*")
    if platform == "linux-64":
        assert run(ninja, "--version").startswith("1.13.0")
    else:
        magic = b"MZ" if platform == "win-64" else b"\xca\xfe\xba\xbe"
        assert ninja.read_bytes().startswith(magic)


def test_a_spec_that_conda_lock_cannot_read_gives_its_reason_and_no_traceback(project, context):
    project.write("env/own.yml", "channels: 3\ndependencies: [zlib]")
    with pytest.raises(WheelyardError, match="Cannot lock own for linux-64") as raised:
        solve.renew(context, EnvSpec("own", "", "linux-64"))
    assert "must be a conda environment file" in raised.value.fix
    assert 'File "' not in str(raised.value)
