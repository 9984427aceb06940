"""What the first release stored still opens, and every name that any release offered works.

tests/data/released/README.md says how that release wrote these files. Never renew them.
"""

import json
import re
import runpy
import shutil
import sys

import jsonschema
import pytest
from support import released
from support.project import DATA
from support.released import FIRST, SECOND

from wheelyard._config import load, migrations
from wheelyard._pipeline.stages import audit, smoke
from wheelyard._toolchain import env_specs

# The second release offered every name of the first, as a test here shows.
NAMES = json.loads((SECOND / "names.json").read_text())
MANIFEST = json.loads((FIRST / "wheelhouses/linux/.wheelyard/manifest.json").read_text())
ORIGIN = MANIFEST["builds"][0]["origin"]
LLVM_KEY = ORIGIN["llvm"]["key"]
# These are found after the waivers are applied, so no config can name them.
RULES_WITHOUT_WAIVERS = {"malformed", "twine-check", "companion", "release-set", "unused-waiver"}
MIGRATED_KEYS = {"publish.github.keep"}


@pytest.fixture
def checkout(tmp_path):
    """The released project, at the very commit that its wheelhouses were built from."""
    project = released.committed(FIRST / "project", tmp_path / "relic")
    assert project.git("rev-parse", "HEAD") == ORIGIN["commit"]
    return project


@pytest.fixture
def printed(monkeypatch, capsys):
    """Run `python -m MODULE` in this process, which is far quicker, and return its output."""

    def run_module(module, *arguments):
        monkeypatch.setattr(sys, "argv", [module, *arguments])
        try:
            runpy.run_module(module, run_name="__main__")
        except SystemExit as stop:
            status = stop.code
        else:
            status = 0
        output = capsys.readouterr()
        assert not status, output.err
        return output.out

    return run_module


@pytest.fixture
def publish(checkout, index, monkeypatch):
    monkeypatch.setenv("TWINE_USERNAME", "__token__")
    monkeypatch.setenv("TWINE_PASSWORD", index.token)
    return lambda status=0: checkout.call("publish", index.url, status=status)


@pytest.fixture
def lenient_gates(monkeypatch):
    """Pass what today's gates would not: these wheels hold no LLVM, and one is for Windows."""
    for gate in (audit.STAGE, smoke.STAGE):
        monkeypatch.setattr(gate, "has_passed", lambda *_: True)


def assert_has_both_wheels(index):
    built = {file.name: file.read_bytes() for file in FIRST.glob("wheelhouses/gathered/*.whl")}
    assert len(built) == 2
    assert {file.name: file.read_bytes() for file in index.files()} == built


def test_an_old_pass_does_not_stand_for_a_stricter_gate(checkout, index, publish):
    released.restore_wheelhouse(checkout, FIRST / "wheelhouses/gathered")
    assert "[unused-llvm]" in publish(status=1)
    assert index.files() == []


@pytest.mark.usefixtures("lenient_gates")
def test_a_gated_wheelhouse_publishes_with_no_toolchain(checkout, index, publish):
    released.restore_wheelhouse(checkout, FIRST / "wheelhouses/gathered")
    publish()
    assert_has_both_wheels(index)


@pytest.mark.usefixtures("lenient_gates")
def test_the_wheelhouses_of_two_machines_gather_and_publish(checkout, index, publish, tmp_path):
    released.restore_wheelhouse(checkout, FIRST / "wheelhouses/linux")
    downloads = shutil.copytree(FIRST / "wheelhouses/windows", tmp_path / "downloads")
    checkout.call("gather", "--from", downloads)
    publish()
    assert_has_both_wheels(index)


def test_a_gated_wheelhouse_is_refused_at_a_later_commit(checkout, index, publish):
    released.restore_wheelhouse(checkout, FIRST / "wheelhouses/gathered")
    checkout.write("relic/__init__.py", "ANSWER = 43\n")
    checkout.commit()
    assert ORIGIN["commit"][:7] in publish(status=1)
    assert index.files() == []


@pytest.mark.parametrize("locks", ["the project's", "wheelyard's"])
def test_a_source_built_llvm_in_the_cache_is_a_hit(checkout, empty_cache, locks):
    shutil.copytree(FIRST / "cache", empty_cache, dirs_exist_ok=True)
    if locks == "wheelyard's":
        shutil.rmtree(checkout.root / "env")
    output = checkout.wheelyard("build-llvm", "--require-cached")
    assert f"from the local cache: {empty_cache / 'store/llvm' / LLVM_KEY}" in output


def test_a_source_built_llvm_in_the_shared_cache_is_a_hit(checkout, empty_cache, tmp_path):
    shared = shutil.copytree(FIRST / "shared-cache", tmp_path / "shared")
    env = {"WHEELYARD_SHARED_CACHE": str(shared)}
    output = checkout.wheelyard("build-llvm", "--require-cached", env=env)
    assert "from the shared cache" in output
    library = f"store/llvm/{LLVM_KEY}/lib/libLLVMSupport.so"
    assert (empty_cache / library).read_bytes() == (FIRST / "cache" / library).read_bytes()


@pytest.mark.parametrize(
    "lock", sorted(FIRST.glob("project/env/*lock.yml")), ids=lambda lock: lock.name
)
def test_a_lock_gives_its_packages(lock):
    packages = env_specs.packages(env_specs.spec_of_lock(lock), FIRST / "project")
    hashes = re.findall(r"sha256: (\w{64})", lock.read_text())
    assert hashes
    assert [package.sha256 for package in packages] == hashes


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=["first", "second"])
def test_the_config_with_every_key_and_placeholder_loads(printed, release):
    file = release / "config/pyproject.toml"
    for placeholder in NAMES["placeholders"]:
        assert f"{{{placeholder}}}" in file.read_text()
    table = migrations.migrated(load.read_toml(file)["tool"]["wheelyard"])
    jsonschema.validate(table, json.loads(printed("wheelyard", "schema")))

    config = load.load(file.parent)
    assert config.base.max_size == 90_000_000
    assert config.settings("macos-arm64", "conda").cuda is None
    for variant in config.base.variants:  # Each is named after its kind of prebuilt.
        assert getattr(config.settings("linux-x86_64", variant).llvm.prebuilt, variant)


def test_publish_github_keep_is_read_as_nightly_keep():
    assert load.load(FIRST / "config").base.publish.nightly_keep == 14


def test_the_keys_that_came_with_the_second_release_have_their_values():
    settings = load.load(SECOND / "config").base
    assert settings.split.companions == 2
    assert settings.shrink.targets == ("host", "NVPTX")
    assert settings.publish.nightly_keep == 30  # It wins over publish.github.keep.
    in_tree = load.load(SECOND / "config-in-tree").base.llvm
    assert (in_tree.in_tree, in_tree.commit) == (True, "2078da43e25a4623cab2d0d60decddf709aaea28")


def test_the_second_release_offered_every_name_of_the_first():
    first = json.loads((FIRST / "names.json").read_text())
    for kind, names in first.items():
        assert set(names) <= set(NAMES[kind])
    for command, flags in first["commands"].items():
        assert set(flags.split()) <= set(NAMES["commands"][command].split())


def keys_in(schema, prefix=""):
    """Yield the dotted name of each key that a JSON Schema describes."""
    for alternative in schema.get("anyOf", ()):
        yield from keys_in(alternative, prefix)
    if "items" in schema:
        yield from keys_in(schema["items"], prefix)
    for name, inner in schema.get("properties", {}).items():
        yield prefix + name
        yield from keys_in(inner, f"{prefix}{name}.")


def test_every_key_is_in_the_schema(printed):
    schema = json.loads(printed("wheelyard", "schema"))
    assert set(NAMES["keys"]) - set(keys_in(schema)) == MIGRATED_KEYS


def flags_in(usage):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage))


@pytest.mark.parametrize(("command", "flags"), NAMES["commands"].items(), ids=NAMES["commands"])
def test_a_command_has_its_flags(printed, command, flags):
    assert set(flags.split()) <= flags_in(printed("wheelyard", command, "--help"))


def test_every_session_is_listed(project):
    assert set(NAMES["sessions"]) <= set(re.findall(r"(\w+) ->", project.nox("--list")))


def test_every_task_is_listed_with_its_flags(project, printed):
    assert set(NAMES["tasks"]) <= set(re.findall(r"(?m)^  (\S+)", project.invoke("--list")))
    for task in NAMES["tasks"]:
        usage = printed("invoke", "--search-root", str(project.root), "--help", task)
        assert set(NAMES["commands"][task].split()) <= flags_in(usage)


def test_every_rule_can_be_named_in_a_waiver(checkout):
    """An unknown rule stops `wheels` at once. Known ones let it go on, as far as the LLVM."""
    config = (checkout.root / "pyproject.toml").read_text()

    def build_with_waivers(rules, status):
        waivers = [f'[[tool.wheelyard.audit.waive]]\nrule = "{r}"\nreason = "-"\n' for r in rules]
        checkout.configure(config + "".join(waivers))
        return checkout.wheelyard("wheels", "--require-cached", status=status)

    assert "no-such-rule" in build_with_waivers(["no-such-rule"], status=2)
    waivable = set(NAMES["rules"]) - RULES_WITHOUT_WAIVERS
    assert LLVM_KEY in build_with_waivers(waivable, status=1)


def test_every_rule_is_in_the_generated_reference():
    reference = (DATA.parents[1] / "docs/reference.md").read_text()
    assert [rule for rule in NAMES["rules"] if f"`{rule}`" not in reference] == []
