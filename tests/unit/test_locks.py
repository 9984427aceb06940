import shutil

import pytest

from wheelyard._core.errors import UsageError
from wheelyard._systems import platforms
from wheelyard._systems.linux.toolchain.compiler import LockedCompiler
from wheelyard._toolchain import env_specs, solve
from wheelyard._toolchain.env_specs import EnvSpec

LOCK = "python-3.10.linux-64.conda-lock.yml"


@pytest.mark.parametrize(
    "lock", sorted(env_specs.SHIPPED.glob(env_specs.LOCKS)), ids=lambda lock: lock.name
)
def test_shipped_locks_match_their_specs_and_name_no_host(lock, tmp_path):
    assert env_specs.packages(env_specs.spec_of_lock(lock), tmp_path)
    assert "://" not in lock.read_text()


def test_comments_and_line_ends_do_not_make_a_lock_stale(tmp_path):
    python = EnvSpec("python", "3.10", "linux-64")
    shutil.copytree(env_specs.SHIPPED, tmp_path / "env")
    spec = python.spec_in(tmp_path / "env")
    spec.write_bytes(b"\xef\xbb\xbf# mine\r\n" + spec.read_bytes().replace(b"\n", b"\r\n"))
    assert python.spec(tmp_path) == spec
    assert env_specs.packages(python, tmp_path)


@pytest.mark.parametrize(
    ("family", "version", "expected"),
    [
        ("python", "3.16", "- python 3.16.* *_cp316\n"),
        ("python", "3.8", "- python=3.8\n"),
        ("python", "3.15t", "- python=3.15\n  - python-freethreading\n"),
        ("llvm", "18.1.8", "- llvmdev=18.1.8\n"),
        ("debian-mlir", "22.1.8", "- libmlir-22-dev\n"),
    ],
)
def test_a_new_version_starts_from_the_nearest_shipped_spec(tmp_path, family, version, expected):
    assert expected in solve.spec_text(EnvSpec(family, version, "linux-64"), tmp_path)


def test_an_unknown_family_has_no_spec(tmp_path):
    with pytest.raises(UsageError, match=r"write env/icc-2\.28\.yml"):
        solve.spec_text(EnvSpec("icc", "2.28", "linux-64"), tmp_path)


def test_new_scripts_rebuild_projects_and_leave_llvms_key_alone(context, monkeypatch):
    def compiler():
        return LockedCompiler(context, platforms.named("linux-x86_64"), "2.28")

    before = compiler()
    monkeypatch.setattr("wheelyard._systems.linux.toolchain.wrappers.VERSION", "next")
    assert compiler().build_key != before.build_key
    assert (
        compiler().key == before.key == "62a2d2faad3f08eb0bb59da4"
    )  # As the first release made it.


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("python-3.10.yml", "dependencies:", "dependencies: [", "is not valid YAML"),
        ("python-3.10.yml", "dependencies:", "packages:", "needs `dependencies`"),
        (LOCK, "sha256:", "sha1:", "is not a whole lock"),
        (LOCK, "wheelyard-format: '1'", "wheelyard-format: '2'", "upgrade wheelyard"),
    ],
)
def test_a_broken_spec_or_lock_is_refused(project, file, old, new, expected):
    project.write(f"env/{file}", (env_specs.SHIPPED / file).read_text())
    project.edit(f"env/{file}", old, new)
    with pytest.raises(UsageError, match=expected):
        env_specs.packages(EnvSpec("python", "3.10", "linux-64"), project.root)
