"""Finds an import that nothing will supply, before the compile that would be wasted."""

import ast
from collections.abc import Collection, Iterator
from pathlib import Path

from wheelyard._build.packing_plan import PackingPlan
from wheelyard._config.matrix import Target
from wheelyard._core.errors import UsageError
from wheelyard._toolchain.configured import ConfiguredBuild


def check_config(target: Target) -> None:
    """Refuse an `import` that `build.add` does not supply, where there is no backend either."""
    for python in target.pythons():
        settings = target.settings_for(python)
        if settings.build.backend or not settings.import_:
            continue
        top = settings.import_.partition(".")[0]
        if not PackingPlan(target, settings.build, target.config.project).may_add(top):
            raise UsageError(
                f"tool.wheelyard.import is {settings.import_}, and nothing supplies it: with"
                " build.backend = false, the wheel holds only the files of build.add.",
                f'add the package there, as in `"path/to/{top}" = "."`, or correct `import`.',
            )


def check_installed(module: str, plan: PackingPlan, build: ConfiguredBuild) -> None:
    """Refuse a module that neither CMake's install rules nor scikit-build-core bring."""
    top = module.partition(".")[0]
    if plan.may_pack(top) or plan.may_add(top) or plan.backend_mentions(top):
        return
    for rule in build.installers:
        paths = [each if isinstance(each, str) else each["to"] for each in rule.get("paths", ())]
        # Such a rule takes a folder's contents, under whatever names they have.
        is_open_ended = rule["type"] == "directory" and "." in paths
        if "destination" not in rule or is_open_ended:
            return
        if any(top in path or path.endswith(".pth") for path in [rule["destination"], *paths]):
            return
    raise UsageError(
        f"tool.wheelyard.import is {module}, and nothing supplies it: CMake installs no {top},"
        " and scikit-build-core copies no such package.",
        "list its folder in tool.scikit-build.wheel.packages, install it with CMake, or correct"
        " `import`.",
    )


def imported_by(module: str, project: Path, sources: Collection[str]) -> set[str]:
    """Return the last parts of the names that a package of the sources always imports."""
    ending = f"/{module.replace('.', '/')}/__init__.py"
    found = [name for name in sources if f"/{name}".endswith(ending)]
    if len(found) != 1:
        return set()
    try:
        tree = ast.parse((project / found[0]).read_bytes())
    except (SyntaxError, OSError):  # It may be for a later Python than ours, or a dead link.
        return set()
    return set(_own_imports(tree, module.partition(".")[0]))


def _own_imports(tree: ast.Module, top: str) -> Iterator[str]:
    """Yield what a module imports from its own package. Imports in `try` or `if` are optional."""
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            if node.module and (node.level or node.module.startswith(f"{top}.")):
                yield node.module.rpartition(".")[2]
            elif node.module in (None, top):
                yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            own = [alias.name for alias in node.names if alias.name.startswith(f"{top}.")]
            yield from (name.rpartition(".")[2] for name in own)
