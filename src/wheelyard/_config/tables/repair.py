"""The keys of ``[tool.wheelyard.repair]``."""

from collections.abc import Mapping
from dataclasses import dataclass

from wheelyard._config import values
from wheelyard._config.setting import setting
from wheelyard._config.values import matching


@dataclass(frozen=True)
class Repair:
    """How the built wheel is made self-contained."""

    keep: tuple[str, ...] = setting(
        (),
        "Patterns of symbols and libraries that repair must not rename. List a name here if only"
        " code from outside the wheel asks for it, with `dlsym` or `dlopen`.",
        example='["mlirRegisterAll*", "libmycc_plugin_*.so"]',
    )
    exclude: tuple[str, ...] = setting(
        (),
        "Patterns of libraries that are not bundled, because users have them. A pattern with a `/`"
        " is matched against the library's path.",
        example='["libOpenCL.so*", "/opt/rocm/*"]',
    )
    provided_by: Mapping[str, tuple[str, ...]] = setting(
        dict,
        "For each dependency, patterns of the libraries that its wheel holds. They are not"
        " bundled, and the RPATH leads into that wheel.",
        values.requirement,
        example='{ z3-solver = ["libz3.so*"] }',
    )
    lazy: tuple[str, ...] = setting(
        (),
        "Libraries that are opened at the first call into them, so that `import` works on a"
        " machine without them.",
        matching(r"[\w+-]+\.so[.\d]*", 'a soname, such as "libcuda.so.1"'),
        example='["libcuda.so.1"]',
    )
    sdk: bool | None = setting(
        None,
        "Whether others link against the LLVM in this wheel. If so, all of LLVM is kept, under its"
        " own names.",
        example="true",
        unset="on if the wheel ships LLVM's own headers, static archives or CMake exports. A wheel"
        " that loads its users' plugins must set it",
    )
    strip: bool = setting(
        True,
        "Whether symbol tables and debug data move out of the binaries, into an archive beside the"
        " wheel.",
        example="false",
    )
    timeout: int = setting(
        1800,
        "How long each step of a repair may take, in seconds.",
        values.positive,
        example="3600",
    )
