"""The one table of commands. The command line, Nox and Invoke are all made from it."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from wheelyard._cli import actions
from wheelyard._util import console, environment, secrets
from wheelyard._util.errors import WheelyardError

INTERRUPTED = 130
_BUILDING = (
    "--arch",
    "--variant",
    "--nightly",
    "--name",
    "--version",
    "--container",
    "--from-source",
    "--require-cached",
    "--push",
    "--jobs",
)


@dataclass(frozen=True)
class Command:
    """A stage or a chore. Its action's docstring is its summary."""

    name: str
    action: Callable[[Namespace], None]
    options: tuple[str, ...] = ()

    @property
    def session(self) -> str:
        return self.name.replace("-", "_")

    @property
    def summary(self) -> str:
        return self.action.__doc__ or ""


STAGES = (
    Command("release", actions.release, ("index", "--dry-run", *_BUILDING)),
    Command("plan", actions.plan, ("index", "--json", "--outputs", *_BUILDING)),
    Command("build-llvm", actions.build_llvm, (*_BUILDING, "--explain")),
    Command("build-cuda", actions.build_cuda, _BUILDING),
    Command("wheels", actions.wheels, _BUILDING),
    Command(
        "check-size",
        actions.check_size,
        ("wheels", "--max-size", "--against", "--html", *_BUILDING),
    ),
    Command("audit", actions.audit, ("wheels", "--json", "--annotations", *_BUILDING)),
    Command("smoke", actions.smoke, _BUILDING),
    Command("gather", actions.gather, ("--from", "--variant")),
    Command("publish", actions.publish, ("index", "--dry-run", "--variant")),
    Command("verify", actions.verify, ("index", "--arch", "--variant")),
)
_MENDING = ("wheel", "--wheel-dir", "--max-size")
TOOLS = (
    Command("init", actions.init, ("--package",)),
    Command("schema", actions.schema),
    Command(
        "repair",
        actions.repair,
        (*_MENDING, "--llvm", "--libs", "--keep", "--exclude", "--lazy", "--sdk"),
    ),
    Command("repack", actions.repack, _MENDING),
)
CHORES = (
    Command("doctor", actions.doctor),
    Command("lock", actions.lock, ("--update", "--arch")),
    Command("workflow", actions.workflow, ("--check",)),
    Command("image", actions.image),
    Command("shell", actions.shell, ("--arch", "--variant")),
    Command("bump-llvm", actions.bump_llvm, ("ref",)),
    Command("cache.list", actions.cache_list),
    Command("cache.prune", actions.cache_prune, ("--days", "--max-size")),
    Command("clean", actions.clean),
)


def guarded(work: Callable[[], None]) -> int:
    """Do the work, and return its exit code. Expected failures are rendered here alone."""
    console.prepare()
    secrets.remember_environment()
    try:
        environment.container_mode()
        work()
    except WheelyardError as error:
        console.say(f"error: {error}")
        return error.exit_code
    except OSError as error:
        console.say(f"error: {error}\nFix: check that path, its permissions and the free space.")
        return 1
    except KeyboardInterrupt:
        console.say("Interrupted. Run it again to go on; finished work is kept.")
        return INTERRUPTED
    return 0
