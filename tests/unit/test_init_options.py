"""An option that `init` understands only in part is a `Check:`, and is never cut down."""

import json

import pytest
from support.drafts import HEAD, WORKFLOW, Drafted

BUILD = {"uses": "pypa/cibuildwheel@v3"}


def drafted(project, table="", steps=(BUILD,), files=None, **job):
    jobs = {"a": {"runs-on": "ubuntu-latest", "steps": steps, **job}}
    pyproject = f'{HEAD}[tool.cibuildwheel]\nskip = "*musl*"\n{table}'
    own = {"pyproject.toml": pyproject, WORKFLOW: json.dumps({"jobs": jobs})}
    return Drafted(project, own | (files or {}))


@pytest.mark.parametrize(
    ("table", "step"),
    [
        ('config-settings = { a = ["-DA=1", "x y", "{project}"], b = ["1"], c = "" }', BUILD),
        ("", {**BUILD, "env": {"CIBW_CONFIG_SETTINGS": "a=-DA=1 b=1 a='x y' a={package} c"}}),
        ("", {"run": "pip wheel . -Ca=-DA=1 --config-settings a='x y' -C b=1 -Ca=$PWD -Cc"}),
    ],
)
def test_a_repeated_config_setting_is_a_list_in_its_order(project, table, step):
    settings = drafted(project, table, [step]).table["build"]["config-settings"]
    assert settings == {"a": ["-DA=1", "x y", "{source}"], "b": "1", "c": ""}


def test_a_list_with_one_doubtful_item_is_a_check_as_a_whole(project):
    draft = drafted(project, 'config-settings.a = ["-DA=1", "-DB=/opt/b"]')
    assert "build" not in draft.table
    assert 'a = ["-DA=1", "-DB=/opt/b"]' in draft.comments


def test_the_environment_is_expanded_as_in_cibuildwheels_container(project):
    table = 'environment = { A = "$PASSED-1", B = "$OUTSIDE", C = "`date`" }'
    env = {"PASSED": "x", "OUTSIDE": "y", "CIBW_ENVIRONMENT_PASS_LINUX": "PASSED"}
    draft = drafted(project, table, env=env)
    assert draft.table["build"]["env"] == {"PASSED": "x", "A": "x-1"}
    assert "works out C" in draft.comments


def test_a_variable_is_not_dropped_for_a_part_of_its_name(project):
    names = ["CUDA_BACKEND", "MY_TOKENIZER", "MAX_TOKENS", "AUTHOR", "MY_COLORS", "USE_CCACHE"]
    draft = drafted(project, f'environment = "{"=1 ".join(names)}=1"')
    assert draft.table["build"]["env"] == dict.fromkeys(names, "1")


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ('environment.MY_TOKEN = "hunter2"', "MY_TOKEN"),
        ('environment.MIRROR = "https://me:hunter2@example.invalid"', "MIRROR"),
        ('environment.PIP_INDEX_URL = "https://me:hunter2@example.invalid"', "PIP_INDEX_URL"),
        ('environment.CMAKE_ARGS = "-DAPI_KEY=hunter2"', "API_KEY"),
        ('config-settings.a = ["-DA=1", "-DPASSWORD=hunter2"]', "may hold a secret"),
        ('test-environment.MY_SECRET = "hunter2"', "MY_SECRET"),
        ('overrides = [{ environment.MY_TOKEN = "hunter2" }]', "MY_TOKEN"),
        ('test-command = "python -m cc --api-key=hunter2"', "--api-key=***"),
        ('test-command = "python -m cc --password hunter2"', "--password ***"),
        ('test-command = "MY_TOKEN=hunter2 python -m cc | tail"', "MY_TOKEN=***"),
        ('test-command = "python -m cc https://me:hunter2@example.invalid"', "***@example"),
        ("""before-all = 'curl -H "Authorization: Bearer hunter2" a'""", "Bearer ***"),
        ('before-all = "curl -u me:hunter2 a"', "me:***"),
        ('environment = { A_AUTH = "hunter2", A_LICENSE_KEY = "hunter2" }', "A_LICENSE_KEY"),
    ],
)
def test_a_secret_is_named_and_never_copied(project, table, named):
    draft = drafted(project, table)
    assert named in draft.comments
    assert "hunter2" not in draft.text


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        ("CMAKE_ARGS", "-G Ninja -C cache.cmake -D A=1", "release.yml: -C cache.cmake"),
        ("SKBUILD_CMAKE_ARGS", "-DA=1;--preset=fast", "--preset=fast"),
        ("CMAKE_ARGS", "-DCMAKE_TOOLCHAIN_FILE=own.cmake", "own.cmake"),
        ("CMAKE_ARGS", "-DCMAKE_PREFIX_PATH=/opt/zstd", "/opt/zstd"),
        ("CMAKE_ARGS", "-DCMAKE_CXX_COMPILER=icpx", "icpx"),
        ("CUDAARCHS", "80", "also has CUDAARCHS,"),
        ("MACOSX_DEPLOYMENT_TARGET", "10.15", "macOS 10.15"),
    ],
)
def test_a_variable_that_is_not_carried_over_is_a_check(project, variable, value, named):
    job = {"runs-on": "macos-13", "env": {variable: value}}
    assert named in drafted(project, **job).comments


REPAIR = "auditwheel repair -w {dest_dir} {wheel}"
TEST = 'test-command = "python -m cc"'


@pytest.mark.parametrize(
    ("table", "named"),
    [
        (f'repair-wheel-command = ["python add.py {{wheel}}", "{REPAIR}"]', "python add.py"),
        (f'repair-wheel-command = "{REPAIR} --strip"', "--strip"),
        (f'repair-wheel-command = "{REPAIR} --plat manylinux2014_x86_64"', "manylinux2014"),
        ('repair-wheel-command = ""', "repair-wheel-command"),
        ('build-frontend = { name = "build", args = ["-Ca=1"] }', "-Ca=1"),
        ('build-frontend = "build; args: -Ca=1"', "-Ca=1"),
        ('manylinux-x86_64-image = "manylinux2014"', "image manylinux2014"),
        ('manylinux-x86_64-image = "example.invalid/manylinux_2_28"', "that image's tools"),
        ('container-engine = "docker; create_args: -e A=1"', "A=1"),
        ('dependency-versions = "pins.txt"', "pins.txt"),
        ('enable = ["cpython-freethreading", "pypy"]', "pypy"),
        ('test-runtime = "args: -x"', "test-runtime"),
        (f'{TEST}\ntest-requires = ["a @ https://example.invalid/a.zip"]', "a.zip"),
        ('test-command = "if [ -d a ]; then python -m cc; fi"', "no shell"),
    ],
)
def test_an_option_that_is_understood_in_part_is_a_check(project, table, named):
    assert named in drafted(project, table).comments


@pytest.mark.parametrize(
    ("step", "named"),
    [
        ({"uses": "pypa/cibuildwheel@v2.23"}, "image manylinux2014"),
        ({**BUILD, "env": {"CIBW_SKIP": ""}}, "musllinux-x86_64"),
        ({**BUILD, "env": {"CIBW_BUILD": "${{ vars.BUILD }}"}}, "cibuildwheel's build"),
        ({"run": "cibuildwheel --platform pyodide"}, "--platform pyodide"),
        ({"run": "pip wheel . $FLAGS"}, "$FLAGS"),
        ({"run": "python setup.py bdist_wheel --plat-name manylinux1_x86_64"}, "manylinux1"),
        ({"run": "pip wheel . && auditwheel repair --strip *.whl"}, "--strip"),
        ({"run": "cat ci/flags >> $GITHUB_ENV; pip wheel ."}, "ci/flags"),
        ({"run": "unset CFLAGS; pip wheel ."}, "unset CFLAGS"),
        ({"run": "{ cat ci/flags; } >> $GITHUB_ENV; pip wheel ."}, "ci/flags"),
        ({"run": "(echo a = 1; echo b = 2) > cc/built.py; pip wheel ."}, "cc/built.py"),
        ({"run": "for n in a b; do echo $n; done > cc/names; pip wheel ."}, "cc/names"),
        ({"run": "for n in A B; do echo USE_$n=1; done >> $GITHUB_ENV; pip wheel ."}, "USE_$n"),
        ({"run": "exec >> cc/more.py; echo a = 1; pip wheel ."}, "cc/more.py"),
        ({"run": "chmod +x ci/a.sh cc/tool; pip wheel ."}, "cc/tool"),
        ({"run": "pip install 'cmake<4' ninja; pip wheel ."}, "install cmake<4"),
        ({"run": "conda install ninja=1.10; pip wheel ."}, "install ninja=1.10"),
        (
            {"run": "pip wheel .; AUDITWHEEL_PLAT=manylinux1_x86_64 auditwheel repair a"},
            "manylinux1",
        ),
    ],
)
def test_a_step_that_is_understood_in_part_is_a_check(project, step, named):
    assert named in drafted(project, steps=[step]).comments


def test_the_mode_of_a_script_in_the_package_is_a_check(project):
    steps = [{"run": "chmod +x my_cc/run.sh; pip wheel ."}]
    files = {"my_cc/__init__.py": "", "my_cc/run.sh": ""}
    assert "my_cc/run.sh" in drafted(project, steps=steps, files=files).comments


def test_steps_that_only_set_the_machine_up_raise_no_doubt(project):
    script = """
        chmod +x ci/a.sh /opt/tool
        pip install 'cmake>=3.20' ninja
        { echo '# Built'; ls; } >> "$GITHUB_STEP_SUMMARY"
        pip wheel .
        AUDITWHEEL_PLAT=manylinux_2_28_x86_64 auditwheel repair a.whl
        """
    assert "not carried over" not in drafted(project, steps=[{"run": script}]).comments


@pytest.mark.parametrize(
    "script",
    [
        '{\n echo "CFLAGS=-DA"\n echo "LDFLAGS=-g" >&2\n} >> "$GITHUB_ENV"',
        "(echo CFLAGS=-DA) | tee -a $GITHUB_ENV",
        "if [ a = b ]; then echo LDFLAGS=-g; else { echo CFLAGS=-DA; }; fi >> $GITHUB_ENV",
        "echo LDFLAGS=-g; { echo CFLAGS=-DA; } >> $GITHUB_ENV; echo CXXFLAGS=-g",
    ],
)
def test_a_group_of_commands_hands_its_variables_on(project, script):
    draft = drafted(project, steps=[{"run": script}, {"run": "pip wheel ."}])
    assert draft.table["build"]["env"] == {"CFLAGS": "-DA"}


def test_a_variable_of_several_lines_is_a_check(project):
    script = "{ echo 'CFLAGS<<END'; echo -DA=1; echo END; } >> $GITHUB_ENV"
    draft = drafted(project, steps=[{"run": script}, {"run": "pip wheel ."}])
    assert "works out CFLAGS" in draft.comments
    assert "build" not in draft.table


def test_other_tests_on_another_platform_are_a_check(project):
    matrix = {"matrix": {"os": ["ubuntu-latest", "macos-14"]}}
    job = {"runs-on": "${{ matrix.os }}", "strategy": matrix}
    table = f'{TEST}\nmacos.test-command = "python -m cc --metal"'
    assert "tests differ on macos-arm64" in drafted(project, table, **job).comments


def test_options_that_are_wholly_understood_raise_no_doubt(project):
    table = f"""
        {TEST}
        test-requires = "pytest -r {{project}}/more.txt"
        before-all = []
        build-frontend = "build[uv]"
        manylinux-x86_64-image = "quay.io/pypa/manylinux_2_28_x86_64:latest"
        manylinux-i686-image = "manylinux2014"
        environment = {{ CC = "gcc-13", CCACHE_DIR = "/c", CMAKE_ARGS = "-GNinja -DA=1" }}
        repair-wheel-command = ["{REPAIR} --exclude libcuda.so.1", "auditwheel show {{wheel}}"]
        """
    plain = drafted(project, TEST).text.count("Check:")
    assert drafted(project, table, files={"more.txt": ""}).text.count("Check:") == plain
