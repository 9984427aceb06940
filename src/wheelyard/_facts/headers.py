"""Reads what a wheel's C and C++ headers offer to the code that includes them.

No compiler can be asked, since the headers include others that the wheel lacks. So this follows
braces and semicolons, and expands no macro:

    namespace mlir::mine {                       namespaces: mlir, mine
    class AddOp : public Op<AddOp> { ... };      define(("mlir", "mine", "AddOp"))
    class Later;                                 nothing: it is only declared
    }
    extern "C" void minePlugin(MlirContext);     entry_points: minePlugin
"""

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from wheelyard._facts import mangling
from wheelyard._facts.mangling import Scope

_WORD = re.compile(r"[A-Za-z_]\w+", re.ASCII)
_NAMESPACE = re.compile(r"namespace\s+([\w:]+)")
_INCLUDE = re.compile(r'#\s*include\s*[<"]([^>"\n]+)')
# The headers of MLIR's runtimes give their includers nothing of LLVM's to call.
_LLVMS_HEADER = re.compile(r"(llvm|mlir|clang)(-c)?/(?!ExecutionEngine/\w*(Utils|Runtime)\.h)")
# One pattern for each: a search for a fixed start is many times faster than for a choice.
_LLVMS_TYPES = [
    re.compile(pattern) for pattern in ("llvm::", "mlir::", "clang::", r"LLVM\w+Ref", "Mlir[A-Z]")
]
# Comments, directives, attributes and literals. The "C" of a linkage stays.
_NOT_DECLARING = re.compile(
    r"//[^\n]*|/\*.*?\*/|#(?:\\\n|[^\n])*|__attribute__\s*\(\([^;{}]*?\)\)+"
    r"""|(extern\s*"C")|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""",
    re.DOTALL,
)
_STATEMENT = re.compile(r"([^{};]*)([{};]|$)")
_CLASS = re.compile(r"\b(?:class|struct|union|enum)\s[\w\s]*?(\w+)\s*(?:final\s*)?(?::(?!:)|$)")
_C_LINKAGE = 'extern "C"'
_HAS_NO_SYMBOL = re.compile(r"\b(?:static|inline|template|typedef|using)\b")
_FUNCTION = re.compile(r"(?:\w\s|[*&])\s*(\w+)\s*\((?!\s*\*)")
_VARIABLE = re.compile(r"\bextern\b[^()]*?(\w+)\s*(?:\[\w*\]\s*)?$")
_MACRO = re.compile(r"#\s*define\s+(\w+)((?:\\\n|[^\n])*)")
_NAMES_AN_ENTRY = re.compile(r"ENTRY|SYMBOL|INIT")
_QUOTED_NAME = re.compile(r'\s*"(\w+)"')


class Headers:
    """A wheel's headers. They are read at first use."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._types: set[Scope] = set()
        self._searched: set[str] = set()
        self._parsed: set[Path] = set()

    def __bool__(self) -> bool:
        return bool(self._paths)

    def mention(self, name: str) -> bool:
        """Say whether the headers have each identifier of a C++ name, outside its arguments."""
        scope = mangling.scope_of(name) if self else ()
        return bool(scope) and self.words.issuperset(scope)

    @functools.cached_property
    def words(self) -> set[str]:
        return {word for text in self._texts.values() for word in _WORD.findall(text)}

    @functools.cached_property
    def namespaces(self) -> set[str]:
        """The C++ namespaces that they open."""
        opened = {path for text in self._texts.values() for path in _NAMESPACE.findall(text)}
        return {word for path in opened for word in path.split("::")}

    def define(self, scope: Scope) -> bool:
        """Say whether they define a class or an enum. A forward declaration defines nothing."""
        outermost = scope[0]
        if outermost not in self._searched:  # Headers are slow to parse, and few have the word.
            self._searched.add(outermost)
            for path, text in self._texts.items():
                if path not in self._parsed and outermost in text:
                    self._parsed.add(path)
                    self._types.update(_defined_types(text))
        return scope in self._types

    @functools.cached_property
    def entry_points(self) -> set[str]:
        """The C symbols that they declare for code which has LLVM at hand, as a plugin does."""
        found: set[str] = set()
        for path, text in self._texts.items():
            includes_llvm = path in self._includers_of_llvm
            if not (includes_llvm or _has_llvms_type(text)):
                continue
            for name, declaration in _c_symbols(text):
                if includes_llvm or _has_llvms_type(declaration):
                    found.add(name)
        return found

    @functools.cached_property
    def _includers_of_llvm(self) -> set[Path]:
        """Those that include a header of LLVM's, themselves or through one another."""
        included = {path: _INCLUDE.findall(text) for path, text in self._texts.items()}
        found: set[Path] = set()
        more = {path for path, names in included.items() if any(map(_LLVMS_HEADER.match, names))}
        while more:
            found |= more
            reached = {path.name for path in more}
            more = {
                path
                for path in included.keys() - found
                if any(PurePosixPath(name).name in reached for name in included[path])
            }
        return found

    @functools.cached_property
    def _texts(self) -> dict[Path, str]:
        # Only ASCII matters here, and this decodes any byte.
        return {path: path.read_text("latin-1") for path in self._paths}


def _has_llvms_type(text: str) -> bool:
    return any(pattern.search(text) for pattern in _LLVMS_TYPES)


def _statements(text: str) -> Iterator[tuple[Scope, str, str]]:
    """Yield each statement's scope, its text, and the brace or semicolon that ends it."""
    code = _NOT_DECLARING.sub(lambda found: _C_LINKAGE if found[1] else " ", text)
    scopes: list[Scope] = [()]
    for head, end in _STATEMENT.findall(code):
        yield scopes[-1], head.strip(), end
        if end == "{":
            scopes.append(scopes[-1] + _opened_by(head.strip()))
        elif end == "}" and len(scopes) > 1:
            scopes.pop()


def _defined_types(text: str) -> Iterator[Scope]:
    for scope, head, end in _statements(text):
        if end == "{" and (defined := _CLASS.search(head)):
            yield (*scope, defined[1])


def _opened_by(head: str) -> Scope:
    if head.endswith(_C_LINKAGE):
        return ()
    if named := _NAMESPACE.search(head) or _CLASS.search(head):
        return tuple(named[1].split("::"))
    return ("",)  # A function's body, or another block with no name.


def _c_symbols(text: str) -> Iterator[tuple[str, str]]:
    """Yield each function or variable that may have C linkage, with its declaration."""
    statements = list(_statements(text))
    for macro, body in _MACRO.findall(text):
        if _C_LINKAGE in body:  # It writes the entry point for the plugin.
            statements += _statements(body.replace("\\\n", " "))
        elif _NAMES_AN_ENTRY.search(macro) and (quoted := _QUOTED_NAME.match(body)):
            yield quoted[1], body
    for scope, head, _ in statements:
        if (scope and _C_LINKAGE not in head) or _HAS_NO_SYMBOL.search(head):
            continue
        for name in _FUNCTION.findall(head) or _VARIABLE.findall(head):
            yield name, head
