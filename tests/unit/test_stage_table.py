"""One table and one parser serve every front end."""

import shutil
import sys

import pytest
from support.project import REPOSITORY, run

from wheelyard._cli import commands, parser
from wheelyard._core.errors import UsageError

NEW_STAGE = """
from wheelyard._pipeline.gate import FileGate

class Scan(FileGate):
    name = "scan"
    kinds = ("wheel",)

    def inputs(self, run, target, artifact):
        return None

    def examine(self, run, target, artifact):
        pass

STAGE = Scan()
"""
COMMANDS = {command.name: command for command in commands.ALL}


def test_a_new_stage_is_one_file_and_one_row(project, tmp_path):
    package = shutil.copytree(REPOSITORY / "src/wheelyard", tmp_path / "edited/wheelyard")
    for data in ("env", "docker"):
        (package / data).symlink_to(REPOSITORY / data)
    (package / "_pipeline/stages/scan.py").write_text(NEW_STAGE)
    table = package / "_pipeline/table.py"
    row = 'Row("scan", Phase.GATE, "wheels", "Scan them."),\n    '
    table.write_text(table.read_text().replace('Row(\n        "publish"', f'{row}Row("publish"'))
    env = {"PYTHONPATH": str(package.parent)}
    project.plain().write("noxfile.py", '# dependencies = ["wheelyard @ https://x.invalid/w.whl"]')
    project.append("noxfile.py", "\nimport wheelyard\nwheelyard.add_sessions()\n")

    stages = [line.split()[1] for line in project.wheelyard("plan", "local", env=env).splitlines()]
    assert stages[-5:] == ["smoke", "scan", "compare", "publish", "verify"]
    assert "scan -> Scan them." in project.nox("--list", env=env)
    assert "Scan them." in project.invoke("--list", env=env)
    project.wheelyard("workflow", env=env)
    assert " scan " in (project.root / ".github/workflows/wheelyard.yml").read_text()


def parse(names, words):
    command, *others = (COMMANDS[name] for name in names.split())
    return parser.parse(command, words.split(), others=others)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ("publish", "local only-this.whl"),
        ("publish", "local --nightly"),
        ("wheels", "--dry-run"),
        ("wheels", "testpypi"),
        ("publish wheels", "local only-this.whl"),
        ("wheels smoke", "--dry-run"),
        ("wheels smoke", "testpypi"),
        ("wheels smoke", "--arch x86_64 aarch46"),
    ],
)
def test_what_no_selected_session_takes_is_refused(names, words):
    with pytest.raises(UsageError, match="unrecognized arguments"):
        parse(names, words)


def test_each_session_takes_its_own_share_of_the_words():
    words = "--max-size 5MB a.whl testpypi --dry-run --arch amd64 arm64 --variant=b"
    size = parse("check-size publish", words)
    assert (size.max_size, size.arch) == (5_000_000, ["amd64", "arm64"])
    assert list(map(str, size.wheels)) == ["a.whl"]
    publish = parse("publish check-size", words)
    assert (publish.index, publish.dry_run, publish.variant) == ("testpypi", True, ["b"])


def test_invoke_passes_lists_and_switches_on(project):
    project.plain('variants = ["a", "b", "c"]')
    output = project.invoke("plan", "--variant", "a", "--variant", "c", "--json")
    assert ['"variant": "b"' in output, output.count('"platform"')] == [False, 2]


def test_every_package_is_in_the_distribution():
    listed = (REPOSITORY / "pyproject.toml").read_text()
    source = REPOSITORY / "src"
    packages = [".".join(f.parent.relative_to(source).parts) for f in source.rglob("__init__.py")]
    assert [name for name in packages if f'"{name}",' not in listed] == []


def test_listing_the_commands_imports_no_stage():
    code = "import sys, wheelyard._cli.cli; print(*sys.modules)"
    loaded = run(sys.executable, "-c", code).split()
    assert [name for name in loaded if name.startswith(("wheelyard._build", "requests"))] == []


def test_invoke_takes_the_index_as_nox_does(project):
    assert "holds no wheel" in project.plain().invoke("publish", "local", status=1)
