"""The keys of ``[tool.wheelyard.workflow]``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.tables.publish import DESTINATION, DESTINATIONS_IN_WORDS
from wheelyard._config.values import matching
from wheelyard._systems.platforms import PLATFORMS

# A job needs this long to set up and to save its caches, beside the time that it builds.
RESERVED_MINUTES = 30
_JOBS_WITH_A_PLATFORM = ("llvm", "wheels", "device", "verify")
_CRON_FIELD = r"[\w*,/-]+"
_NO_EXPRESSIONS = (
    "must not hold `${{`, since it never becomes an expression. Scripts can use variables such as"
    " $GITHUB_SHA, and those in `secrets`"
)


def _choice(*names: str) -> Callable[[str], str]:
    return matching("|".join(names), f"one of {', '.join(names)}")


def plain_text(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    if "${{" in text:
        raise ValueError(_NO_EXPRESSIONS)
    return text


def _refuse_expressions(**tables: Mapping[str, object]) -> None:
    """A key's check sees the names in a table, and not their values."""
    for key, table in tables.items():
        for name, value in table.items():
            if "${{" in str(value):
                raise ValueError(f"{key.replace('_', '-').rstrip('-')}.{name} {_NO_EXPRESSIONS}")


_platform = _choice(*PLATFORMS)
_variable = matching(r"[A-Za-z_]\w*", "a variable's name")
_secret = matching(r"(?!GITHUB_)[A-Z_][A-Z0-9_]*", 'the name of a secret, such as "FORK_TOKEN"')


@dataclass(frozen=True)
class PullRequest:
    """The part of the matrix that a pull request builds. Every other event builds all of it."""

    platforms: tuple[str, ...] = setting(
        (), "The platforms to build.", _platform, example='["linux-x86_64"]', unset="All of them."
    )
    variants: tuple[str, ...] = setting(
        (), "The variants to build.", example='["cpu"]', unset="All of them."
    )
    pythons: tuple[str, ...] = setting(
        (),
        "The Pythons to build for and test on.",
        matching(r"3\.\d\d?t?", 'a Python, such as "3.12"'),
        example='["3.12"]',
        unset="All of them.",
    )


@dataclass(frozen=True)
class OwnStep:
    """A step of the project's own. Give one of `run` and `uses`."""

    name: str | None = setting(
        None, "Its name in the log.", plain_text, example='"Lint"', unset="GitHub names it."
    )
    run: str | None = setting(
        None, "A Bash script, which runs in the checkout.", plain_text, example='"ci/prepare.sh"'
    )
    uses: str | None = setting(
        None,
        "An action: a folder of this repository, or another's at a full commit hash.",
        matching(
            r"\./[\w./-]+|[\w-]+/[\w./-]+@[0-9a-f]{40}", 'like "./folder" or "owner/name@COMMIT"'
        ),
        example='"./.github/actions/prepare"',
    )
    with_: Mapping[str, str | int | bool] = setting(
        dict,
        "The inputs of the action.",
        matching(r"\w[\w-]*", "an input's name"),
        example='{ level = "full" }',
    )
    env: Mapping[str, str] = setting(
        dict, "Environment variables for this step.", _variable, example='{ MODE = "ci" }'
    )
    secrets: tuple[str, ...] = setting(
        (),
        "Secrets that this step gets, as variables of the same names.",
        _secret,
        example='["CHAT_WEBHOOK"]',
    )
    jobs: tuple[str, ...] = setting(
        ("wheels",),
        "The jobs that run it: `plan`, `llvm`, `wheels`, `device`, `gather`, `publish` or"
        " `verify`.",
        _choice("plan", "llvm", "wheels", "device", "gather", "publish", "verify"),
        example='["llvm", "wheels"]',
    )
    platforms: tuple[str, ...] = setting(
        (),
        "The platforms on which it runs.",
        _platform,
        example='["linux-x86_64"]',
        unset="All of them.",
    )

    def __post_init__(self) -> None:
        _refuse_expressions(env=self.env, with_=self.with_)
        if bool(self.run) == bool(self.uses):
            raise ValueError("needs exactly one of run and uses")
        if self.with_ and not self.uses:
            raise ValueError("can have `with` only beside uses; a script takes env")
        if self.platforms and not set(self.jobs) <= set(_JOBS_WITH_A_PLATFORM):
            jobs = ", ".join(_JOBS_WITH_A_PLATFORM)
            raise ValueError(f"can have platforms only in the jobs {jobs}")


@dataclass(frozen=True)
class Workflow:
    """The GitHub Actions workflow that `invoke workflow` writes."""

    build_on: tuple[str, ...] = setting(
        ("pull-request", "merge-queue", "push"),
        "The events that build and test, and publish nothing. A run by hand always can.",
        _choice("pull-request", "merge-queue", "push"),
        example='["pull-request"]',
    )
    release_on: tuple[str, ...] = setting(
        ("tag",),
        "The events that publish to `publish.to`: a pushed `tag`, a `github-release`, or a"
        " `manual` run in which a destination is chosen.",
        _choice("tag", "github-release", "manual"),
        example='["github-release", "manual"]',
    )
    nightly_on: tuple[str, ...] = setting(
        ("schedule", "manual"),
        "The events that publish a nightly, if `publish.nightly-to` names a destination: the"
        " `schedule`, a `push` to `publish.branch`, or a `manual` run with its box ticked.",
        _choice("schedule", "push", "manual"),
        example='["push"]',
    )
    manual_to: tuple[str, ...] = setting(
        (),
        "The destinations that a `manual` release chooses from.",
        matching(DESTINATION, DESTINATIONS_IN_WORDS),
        example='["testpypi", "pypi"]',
        unset="Those in `publish.to`.",
    )
    branches: tuple[str, ...] = setting(
        (),
        "Patterns for the branches whose pushes build, in GitHub's syntax.",
        plain_text,
        example='["main", "release/**"]',
        unset="Only `publish.branch`.",
    )
    tags: tuple[str, ...] = setting(
        (),
        "Patterns for the tags whose pushes release, in GitHub's syntax.",
        plain_text,
        example='["v*.*.*"]',
        unset="`tag-prefix`, then an optional `v`, then a digit.",
    )
    release_types: tuple[str, ...] = setting(
        ("published",),
        "What must happen to a GitHub release for it to count as a `github-release`.",
        _choice("published", "prereleased", "released"),
        example='["released"]',
    )
    paths: tuple[str, ...] = setting(
        (),
        "Patterns for files. A pull request or a branch's push builds only if it changes one.",
        plain_text,
        example='["src/**", "pyproject.toml"]',
        unset="Any change builds.",
    )
    paths_ignore: tuple[str, ...] = setting(
        (),
        "Patterns for files. A pull request or a branch's push that changes no others is skipped.",
        plain_text,
        example='["docs/**"]',
    )
    schedule: tuple[str, ...] = setting(
        (),
        "When nightlies are built, as cron expressions in UTC.",
        matching(rf"{_CRON_FIELD}( +{_CRON_FIELD}){{4}}", 'five cron fields, like "0 4 * * *"'),
        example='"0 4 * * 1-5"',
        unset="Each day at 03:17.",
    )
    pull_request: PullRequest = setting(PullRequest, "")
    runners: Mapping[str, tuple[str, ...]] = setting(
        dict,
        "For a platform, the labels of the runner that builds and tests its wheels.",
        _platform,
        example='{ linux-x86_64 = ["self-hosted", "gpu"] }',
        unset="GitHub's own runner for that platform.",
    )
    llvm_runners: Mapping[str, tuple[str, ...]] = setting(
        dict,
        "For a platform, the labels of the runner that builds LLVM.",
        _platform,
        example='{ linux-x86_64 = "linux-64-cores" }',
        unset="As for the wheels.",
    )
    runner: tuple[str, ...] = setting(
        (),
        "The labels of the Linux runner for the jobs that plan, gather and publish.",
        plain_text,
        example='["self-hosted", "small"]',
        unset="GitHub's own Ubuntu runner.",
    )
    timeout_minutes: int = setting(
        360,
        "How long a job that builds may take. GitHub's own runners allow no more than the default.",
        values.positive,
        example="720",
    )
    ccache_size: int | None = setting(
        None,
        "How much of ccache each job keeps in the Actions cache.",
        values.size,
        example='"2GB"',
        unset="An equal share of 5 GB, which leaves the other half of GitHub's 10 GB to LLVM.",
    )
    provenance: bool | None = setting(
        None,
        "Whether to attest the files' build provenance on GitHub before they are published.",
        example="true",
        unset="Only in a public repository, since a private one needs Enterprise Cloud.",
    )
    git_token: str | None = setting(
        None,
        "The secret with a token that can read private submodules and a private LLVM fork.",
        _secret,
        example='"FORK_TOKEN"',
        unset="They are fetched without credentials.",
    )
    git_host: str = setting(
        "github.com",
        "The only host that gets `git-token`. Its SSH URLs are fetched over HTTPS. An empty string"
        " leaves all URLs as they are.",
        matching(r"([\w.-]+)?", "a host's name"),
        example='"gitlab.example.org"',
    )
    github_token: str | None = setting(
        None,
        "The secret with a token that can write to `publish.github.repository`.",
        _secret,
        example='"RELEASES_TOKEN"',
        unset="The job's own token, which can write only to this repository.",
    )
    env: Mapping[str, str] = setting(
        dict,
        "Environment variables for every job. A project's build sees only those in `build.env`.",
        _variable,
        example='{ SCCACHE_BUCKET = "our-cache" }',
    )
    secrets: tuple[str, ...] = setting(
        (),
        "Secrets that wheelyard's commands get, as variables of the same names. The `device` job"
        " gets none.",
        _secret,
        example='["PIP_INDEX_URL"]',
    )
    before: tuple[OwnStep, ...] = setting((), "Steps that run right after the checkout.")
    after: tuple[OwnStep, ...] = setting((), "Steps that run after a job's stages have passed.")

    def __post_init__(self) -> None:
        _refuse_expressions(env=self.env, runners=self.runners, llvm_runners=self.llvm_runners)
        if {"tag", "github-release"} <= set(self.release_on):
            raise ValueError(
                "would publish twice, since a GitHub release also pushes its tag. Keep one of"
                " tag and github-release in release-on"
            )
        if self.paths and self.paths_ignore:
            raise ValueError('can have only one of paths and paths-ignore; paths takes "!docs/**"')
        if self.timeout_minutes < 2 * RESERVED_MINUTES:
            raise ValueError(f"needs timeout-minutes of at least {2 * RESERVED_MINUTES}")
        if self.git_token and not self.git_host:
            raise ValueError("needs a git-host for git-token")
        for platform, labels in (*self.runners.items(), *self.llvm_runners.items()):
            if not labels or not all(labels):
                raise ValueError(f"needs a label for the runner of {platform}")
