import codecs

import pytest

from wheelyard._config import load, matrix, placeholders

COMMIT = "2078da43e25a4623cab2d0d60decddf709aaea28"
TABLE = f"""
[tool.wheelyard]
import = "mycc"
variants = ["rtti", "lean"]
max-size = "95 MiB"

[tool.wheelyard.llvm]
commit = "{COMMIT}"
prebuilt = {{ conda = "21.1.8" }}

[tool.wheelyard.cuda]
sidecar = "mycc_cuda"

[tool.wheelyard.build]
cmake = {{ A = "1", B = "{{sidecar}}" }}

[[tool.wheelyard.override]]
when = {{ platform = "macos-*" }}
cuda = false

[[tool.wheelyard.override]]
when = {{ variant = "lean", platform = ["linux-*"] }}
llvm = {{ rtti = false, prebuilt = {{ prefix = "llvm" }} }}

[[tool.wheelyard.override]]
when = {{ python = "3.14*" }}
build.cmake.A = true
"""


def test_overrides_apply_only_where_they_match(project):
    config = load.load(project.configure(TABLE).root)
    plain = config.settings("linux-x86_64", "rtti", "3.10")
    assert (plain.cuda.sidecar, plain.llvm.rtti, plain.max_size) == ("mycc_cuda", None, 95 * 2**20)
    assert config.settings("macos-arm64", "lean").cuda is None
    assert config.settings("macos-arm64", "lean").llvm.rtti is None
    lean = config.settings("linux-x86_64", "lean", "3.14t")
    assert (lean.llvm.rtti, lean.llvm.commit, lean.llvm.prebuilt.conda) == (False, COMMIT, None)
    assert lean.build.cmake == {"A": True, "B": "{sidecar}"}


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode(),
    ],
    ids=["bom", "crlf"],
)
def test_a_file_reads_the_same_however_it_was_saved(project, saved):
    expected = load.load(project.configure(TABLE).root)
    (project.root / "pyproject.toml").write_bytes(saved)
    assert load.load(project.root) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("pyhtons = []", "tool.wheelyard.pyhtons is not a key. The nearest is `pythons`"),
        ("max_size = 1", "The nearest is `max-size`"),
        (f'commit = "{COMMIT}"', "The nearest is `llvm.commit`"),
        ("smoke.runs = []", "tool.wheelyard.smoke.runs is not a key. The nearest is `run`"),
        ("pythons = [3.10]", "tool.wheelyard.pythons: 3.1 must be a string (put it in quotes)"),
        ("smoke = 3", "tool.wheelyard.smoke: 3 must be a table"),
        ("max-size = true", "max-size: true must be an integer or a string"),
        ('max-size = "a lot"', "must be a positive size"),
        ('max-size = "0.5"', "must be a positive size"),
        ('llvm.commit = "2078da43"', 'llvm.commit: "2078da43" must be a full commit hash'),
        ("llvm.rtti = false", "tool.wheelyard.llvm needs a pin"),
        ('llvm = { release = "21.1.8", prebuilt.url = "x" }', "prebuilt needs sha256"),
        ('build.config-settings.a = ["{lvm}"]', "{lvm} is not a placeholder here"),
        ("build.config-settings.a = [1]", "must be a string"),
        ("build.config-settings.a = 1", "must be a string or a list of strings"),
        ('build.env.A = "{lvm}"', "{lvm} is not a placeholder here. The nearest is {llvm}"),
        ('smoke.files = ["../secret"]', "without '..'"),
        ("smoke.run = ['python -c \"oops']", "with its quotes closed"),
        ('source = "nowhere"', "there is no folder"),
        ("format = 2", "format: 2 must be 1"),
        ("override = [{ cuda = false }]", "override[1] needs a condition"),
        ('override = [{ when.platfrom = "x" }]', "The nearest is `platform`"),
        ('override = [{ when.platform = "linux" }]', '"linux" matches no platform'),
        ('override = [{ when.platform = "macos-*", cudda = false }]', "override[1].cudda"),
        ('override = [{ when.python = "3.12", glibc = "2.34" }]', "cannot depend on the Python"),
        ('override = [{ when.python = "3.12", split = {} }]', "cannot depend on the Python"),
        ("pythons = [", "is not valid TOML"),
    ],
)
def test_a_mistake_is_refused_before_any_work(project, empty_cache, lines, expected):
    project.configure(f"[tool.wheelyard]\n{lines}\n")
    assert expected in project.wheelyard("release", status=2)
    assert not empty_cache.exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tool.wheelyard = 3", "tool.wheelyard must be a table"),
        ("tool.wheelyard.overrides = []", "The nearest is `override`"),
        ("[tool.wheelyard.override]", "must be written as [[tool.wheelyard.override]]"),
        ('tool.wheelyard.package = "gone"', "there is no folder gone in the project"),
        ('tool.wheelyard.audit.waive = ["rpath"]', "must be a list of tables"),
        ('tool.wheelyard.tag-prefix = "\\u0000"', "must not hold a NUL character"),
        ('tool.wheelyard.build.requires = ["a b"]', "must be a Python requirement"),
        ('project.requires-python = "3.10"\n[tool.wheelyard]', "is not a version range"),
        ("project = 3\n[tool.wheelyard]", "`project` must be a table"),
        (
            'tool.wheelyard.override = [{ when.python = "3.12", build.conda = ["swig"] }]',
            "build.conda cannot depend on the Python",
        ),
    ],
)
def test_a_table_of_the_wrong_shape_is_refused(project, text, expected):
    assert expected in project.configure(text).call("plan", status=2)


def test_a_trial_under_another_name_does_not_keep_the_real_companions(project):
    config = load.load(project.configure('[tool.wheelyard.split]\nname = "mycc-core"').root)
    assert config.during("tag").settings("linux-x86_64").split.name == "mycc-core"
    assert config.during("trial", "try-mycc").settings("linux-x86_64").split.name is None


def test_all_mistakes_are_reported_at_once(project):
    output = project.configure("[tool.wheelyard]\nimprt = 1\nglibc = 2\n").wheelyard(
        "wheels", status=2
    )
    assert "imprt" in output
    assert "glibc: 2 must be a string" in output


def test_default_pythons_follow_requires_python(project):
    project.configure('[project]\nrequires-python = ">=3.11.4,<3.14"\n[tool.wheelyard]\n')
    (target,) = matrix.targets(load.load(project.root), [], [])
    assert target.pythons() == ["3.11", "3.12", "3.13"]


def test_the_backend_gets_a_list_only_for_a_repeated_key(project):
    project.package('build.config-settings = { a = "x y", b = ["{llvm}", "z"], c = ["x"], d = [] }')
    given = load.load(project.root).settings("linux-x86_64").build.config_settings
    assert given["a"] == "x y"
    filled = placeholders.config_settings(given, {"llvm": "/llvm"})
    assert filled == {"a": "x y", "b": ["/llvm", "z"], "c": "x"}


def test_placeholders_are_filled_once_and_leave_other_braces():
    table = {"a": "{llvm}/lib ${HOME} {{llvm}} {sidecar}", "b": 3}
    filled = placeholders.fill(table, {"llvm": "{version}", "version": "1"})
    assert filled == {"a": "{version}/lib ${HOME} {llvm} ", "b": 3}
