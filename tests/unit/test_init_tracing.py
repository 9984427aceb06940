"""How `init` traces scripts and workflows. bash is the judge of the scripts."""

import textwrap
from pathlib import PurePosixPath

import pytest
from support.project import run

from wheelyard._adopt.init import expressions, shell
from wheelyard._adopt.init.checkout import WORKSPACE, ScannedCheckout
from wheelyard._adopt.init.workflows import Workflows


def checkout_of(project):
    files = [path for path in project.root.rglob("*") if path.is_file()]
    return ScannedCheckout(
        project.root, [PurePosixPath(path.relative_to(project.root)) for path in files]
    )


@pytest.mark.parametrize(
    "script",
    [
        "show a 'b c' \"d 'e'\" f\\ g \\\n h # no word",
        'A=1; B="$A/${A}x"; show "$B" \'$B\' "${C:-none}" "${A:-none}"',
        'T=llvmorg-22.1.8; show "${T#llvmorg-}"',
        'ARGS=(-DA=1 "-DB=x y"); ARGS+=(-DC=3); F="-a -b"; show "${ARGS[@]}" $F "$F"',
        'R=OFF\nif [ x"$R" == x"ON" ]; then show on; elif [[ $R = O* ]]; then show off\n'
        "else show neither; fi",
        'if [ -z "" ]; then if [ a != a ]; then show 1; else show 2; fi; else show 3; fi',
        "cd scripts; (cd ..; true); case a in a) true;; esac; bash inner.sh z",
        "cat > /dev/null <<END\nshow hidden\nEND\nshow seen 2>&1 | cat",
        "export A=1; B=2; C=3 bash scripts/inner.sh x; source scripts/inner.sh y",
    ],
)
def test_a_script_is_traced_as_bash_runs_it(project, script):
    project.write("scripts/inner.sh", 'show "$1" "${A:-no}" "${B:-no}" "${C:-no}"')
    project.write("scripts/main.sh", script)
    show = {"BASH_FUNC_show%%": '() { printf "<%s>" "$@"; }'}
    expected = run("bash", "scripts/main.sh", cwd=project.root, env=show)
    commands = shell.trace_file(checkout_of(project), "scripts/main.sh")
    shown = [
        word for command in commands if command.program == "show" for word in command.words[1:]
    ]
    assert "".join(f"<{word}>" for word in shown) == expected


def test_what_only_a_real_run_knows_stays_open(project):
    script = 'export A=$(date) B=1\nif [ -d x ]; then export B=2; fi\ncd "$ELSEWHERE"\nmake'
    project.write("main.sh", script)
    command = shell.trace_file(checkout_of(project), "main.sh")[-1]
    assert "$" in command.env["A"].value
    assert not command.env["B"].is_certain
    assert "$" in command.cwd


@pytest.mark.parametrize(
    "script",
    [
        "echo 'open",
        'a "$(b ${c',
        "fi; done; else; popd; cd; export; ) > ; \\",
        "bash main.sh",
        "A=x\n" + "A=$A$A\n" * 100,
        "a " + "$(" * 500 + ")" * 500,
        "a " + "${b:-" * 2000 + "}" * 2000,
    ],
    ids=lambda script: script[:12],
)
def test_no_script_stops_the_trace(project, script):
    project.write("main.sh", f"first\n{script}")
    assert shell.trace_file(checkout_of(project), "main.sh")[0].words == ("first",)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("matrix.arch == 'X86_64' && 'ubuntu' || 'arm'", "ubuntu"),
        ("matrix.absent || format('{0}-{1}', matrix['arch'], 2)", "x86_64-2"),
        ("!(startsWith(matrix.arch, 'x') || secrets.A)", "false"),
        ('contains(fromJSON(\'["a", "x86_64"]\'), matrix.arch)', "true"),
        ("secrets.A && matrix.arch == 'arm'", "false"),
        ("secrets.A || 'b'", "${unknown}"),
        ("hashFiles('a') (", "${unknown}"),
    ],
)
def test_expressions(expression, expected):
    assert expressions.fill(f"${{{{ {expression} }}}}", {"matrix": {"arch": "x86_64"}}) == expected


def jobs_of(project, **files):
    for name, text in files.items():
        project.write(f".github/workflows/{name}.yml", textwrap.dedent(text))
    return Workflows(checkout_of(project)).jobs


def test_a_matrix_is_expanded_by_githubs_rules(project):
    jobs = jobs_of(
        project,
        release="""
        jobs:
          build:
            strategy:
              matrix:
                python: [3.10, 3.12]
                os: [a, b]
                exclude: [{python: 3.12, os: b}]
                include: [{os: a, extra: ON}, {python: 3.14, os: c}]
        """,
    )
    assert [list(job.matrix.values()) for job in jobs] == [
        ["3.10", "a", "ON"],
        ["3.10", "b"],
        ["3.12", "a", "ON"],
        ["3.14", "c"],
    ]


def test_values_pass_through_reusable_workflows_actions_and_steps(project):
    project.write(
        ".github/actions/build/action.yml",
        """
        inputs: {flag: {}, level: {default: "2"}}
        runs:
          steps:
            - run: echo "LEVEL=${{ inputs.level }}" >> "$GITHUB_ENV"
            - {id: pin, run: 'echo "tag=v1" | tee -a $GITHUB_OUTPUT'}
            - {if: runner.os == 'Windows', run: never}
            - working-directory: python
              run: make ${{ inputs.flag }} $LEVEL ${{ steps.pin.outputs.tag }}
        """,
    )
    (job,) = jobs_of(
        project,
        release="jobs: {a: {uses: ./.github/workflows/shared.yml, with: {flag: fast}}}",
        shared="""
        on: workflow_call
        jobs:
          b:
            runs-on: ubuntu-latest
            steps: [{uses: ./.github/actions/build, with: {flag: "${{ inputs.flag }}"}}]
        """,
    )
    (command,) = job.commands
    assert command.line == "make fast 2 v1"
    assert command.cwd == f"{WORKSPACE}/python"
    assert command.source == ".github/actions/build/action.yml"
    assert job.workflow == ".github/workflows/release.yml"


def test_a_broken_workflow_is_named_and_the_others_are_read(project, capsys):
    jobs = jobs_of(
        project,
        broken="a: [",
        odd="on: [[1]]\nenv: 3\njobs: {a: 1, b: {steps: [x, {run: [], env: {A: {}}}]}}",
        loop="jobs: {a: {uses: ./.github/workflows/loop.yml}}",
        sound="jobs: {a: {steps: [{run: make}]}}",
    )
    assert [command.line for job in jobs for command in job.commands] == ["make"]
    assert "broken.yml is not valid YAML" in capsys.readouterr().err
