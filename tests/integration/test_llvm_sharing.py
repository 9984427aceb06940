"""The shared cache, as a folder and as an HTTP server."""

import hashlib
import io
import json
import re
import signal
import tarfile
import threading

import pytest
import zstandard
from support import llvm, servers
from support.project import run

from wheelyard._core.files import remove_tree


@pytest.fixture
def team(project, tmp_path, file_server):
    """A project whose shared cache is the loopback server."""
    tree = llvm.make_tree(tmp_path / "llvm")
    project.llvm_tree = tree
    return llvm.make_dialect(project, llvm.table(tree, f'shared-cache = "{file_server.url}"'))


def forget(output):
    """Remove a build from the local cache."""
    prefix = llvm.prefix_in(output)
    prefix.with_suffix(".json").unlink()
    remove_tree(prefix)


@pytest.fixture(scope="module")
def second_user(tmp_path_factory):
    """The variables of a user with a cache, and so a toolchain, of their own."""
    home = tmp_path_factory.mktemp("second")
    yield {"HOME": str(home), "WHEELYARD_CACHE": "", "XDG_CACHE_HOME": ""}
    remove_tree(home)


def test_a_second_user_restores_and_builds_a_wheel(team, file_server, second_user):
    file_server.token = "a-token-for-the-cache"
    token = {"WHEELYARD_SHARED_CACHE_TOKEN": file_server.token}
    team.wheelyard("build-llvm", env=token)
    assert not any(method == "PUT" for method, _ in file_server.requests)
    assert "saved llvm-" in team.wheelyard("build-llvm", "--push", env=token)
    assert "saved llvm-" not in team.wheelyard("build-llvm", "--push", env=token)

    remove_tree(team.llvm_tree.root)
    output = team.wheelyard("smoke", "--require-cached", env=second_user | token)
    assert f"from the shared cache: {second_user['HOME']}" in output
    assert file_server.token not in output


def contents(folder):
    """Return each file's bytes, without the dates that `ar` writes into its headers."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder): re.sub(rb"\d{10}  ", b"", path.read_bytes()) for path in found
    }


def test_a_build_that_its_budget_stops_goes_on_on_another_machine(
    team, file_server, second_user, tmp_path
):
    hold = tmp_path / "hold"
    hold.touch()
    team.edit("pyproject.toml", "shared-cache", f'cmake.HOLD = "{hold}"\nshared-cache')

    def stop(seconds):
        env = {"WHEELYARD_LLVM_BUDGET": str(seconds)}
        assert "time budget" in team.wheelyard("build-llvm", "--push", env=env, status=75)

    seconds = 1
    stop(seconds)
    # On a busy machine it takes a longer budget to get as far as the hold.
    while seconds == 1 or not hold.with_suffix(".reached").exists():
        seconds *= 2
        stop(seconds)
    (progress,) = file_server.folder.glob("llvm-progress*")
    size = progress.stat().st_size

    hold.unlink()
    output = team.wheelyard("build-llvm", "--push", env=second_user)
    assert "resuming from the progress" in output
    resumed = llvm.prefix_in(output)
    cache = resumed.parents[2]
    ccache = next(cache.glob("store/compiler/*/bin/ccache"))
    counters = run(ccache, "--dir", cache / "ccache", "--print-stats")
    assert re.search(r"remote_storage_hit\t[1-9]", counters)
    assert progress.stat().st_size < size / 2

    team.edit("pyproject.toml", f'cmake.HOLD = "{hold}"\n', "")
    assert contents(resumed) == contents(llvm.prefix_in(team.wheelyard("build-llvm")))


def test_a_folder_serves_as_the_cache_and_a_push_mends_it(team, tmp_path):
    env = {"WHEELYARD_SHARED_CACHE": str(tmp_path / "team cache")}
    team.wheelyard("build-llvm", "--push", env=env)
    # A user who still has the build mends the entry with it.
    flip_a_byte(tmp_path / "team cache", None)
    forget(team.wheelyard("build-llvm", "--push", env=env))
    assert "from the shared cache" in team.wheelyard("build-llvm", env=env)


def test_require_cached_fails_at_once_and_names_the_key(team, empty_cache):
    key = re.search(r"LLVM (\w+)", team.wheelyard("build-llvm", "--explain"))[1]
    assert f"forbids building LLVM {key}" in team.wheelyard("wheels", "--require-cached", status=1)
    assert not (empty_cache / "git").exists()


def flip_a_byte(folder, _):
    (archive,) = folder.glob("*.tar.zst")
    archive.write_bytes(archive.read_bytes()[:-1] + b"!")


def escape(folder, target):
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("../" * 30 + str(target)))
    packed = zstandard.compress(plain.getvalue())
    (record,) = folder.glob("*.json")
    sha256 = hashlib.sha256(packed).hexdigest()
    (folder / f"{record.stem}-{sha256}.tar.zst").write_bytes(packed)
    record.write_text(json.dumps(json.loads(record.read_text()) | {"sha256": sha256}))


def other_inputs(folder, _):
    (record,) = folder.glob("*.json")
    record.write_text(record.read_text().replace('"Release"', '"Debug"'))


@pytest.mark.parametrize(
    ("damage", "expected"),
    [(flip_a_byte, "does not match its hash"), (escape, "safely"), (other_inputs, "other inputs")],
)
def test_a_bad_entry_gives_a_warning_and_a_build_that_replaces_it(
    team, file_server, tmp_path, damage, expected
):
    forget(team.wheelyard("build-llvm", "--push"))
    damage(file_server.folder, tmp_path / "escaped")
    output = team.wheelyard("build-llvm", "--push")
    assert re.search(f"warning: .*{expected}", output)
    assert "from a source build" in output
    assert not (tmp_path / "escaped").exists()
    forget(output)
    assert "from the shared cache" in team.wheelyard("build-llvm")


def test_an_unreachable_cache_gives_a_warning_and_a_build(team):
    env = {"WHEELYARD_SHARED_CACHE": f"http://127.0.0.1:{servers.free_port()}"}
    output = team.wheelyard("build-llvm", env=env)
    assert "warning: cannot use llvm" in output
    assert "from a source build" in output


def kill_at(project, server, method, ending, *arguments):
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if request.command == method and request.path.endswith(ending) and not killed.is_set():
            reached.set()
            killed.wait(60)
            return 500
        return None

    server.before = stall
    with project.started("build-llvm", *arguments) as process:
        assert reached.wait(300)
        process.send_signal(signal.SIGKILL)
        process.wait()
        killed.set()


def test_a_kill_during_save_or_restore_is_followed_by_a_correct_run(team, file_server):
    kill_at(team, file_server, "PUT", ".json", "--push")
    assert list(file_server.folder.glob("*.json")) == []
    output = team.wheelyard("build-llvm", "--push")
    assert "from the local cache" in output
    library = (llvm.prefix_in(output) / "lib/libMLIR.so").read_bytes()

    forget(output)
    kill_at(team, file_server, "GET", ".tar.zst")
    output = team.wheelyard("build-llvm")
    assert "from the shared cache" in output
    assert (llvm.prefix_in(output) / "lib/libMLIR.so").read_bytes() == library


def test_netrc_does_not_take_the_tokens_place(team, file_server, tmp_path):
    file_server.token = "a-token-for-the-cache"
    (tmp_path / "netrc").write_text("default login me password another-secret\n")
    env = {"WHEELYARD_SHARED_CACHE_TOKEN": file_server.token, "NETRC": str(tmp_path / "netrc")}
    assert "saved llvm-" in team.wheelyard("build-llvm", "--push", env=env)


def test_an_entry_that_lacks_a_part_is_built_again_and_shared(team):
    prefix = llvm.prefix_in(team.call("build-llvm"))
    (prefix / "lib/libMLIRIR.a").unlink()
    prefix.with_suffix(".files").unlink()
    output = team.call("build-llvm", "--push")
    assert "from a source build" in output
    forget(output)
    assert "from the shared cache" in team.call("build-llvm")
    assert (prefix / "lib/libMLIRIR.a").is_file()
