"""What a wheel's headers define and declare."""

import pytest

from wheelyard._facts.headers import Headers

LLVM = '#include "llvm/IR/Module.h"\n'


def headers(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.h").write_text(text)
    return Headers(sorted(folder.iterdir()))


def test_a_type_is_the_projects_only_where_it_is_defined(tmp_path):
    text = """
    namespace llvm { class Module;  // struct InComment {
      template <class T> struct Cost { const char *brace = "}"; enum class Kind : int { a }; };
      template <> struct DenseMapInfo<toy::Op> {};
    }
    namespace mlir::toy { class TOY_API Op final : public ::mlir::Op<Op> {}; }
    """
    defined = ["llvm::Cost", "llvm::Cost::Kind", "mlir::toy::Op"]
    others = ["llvm::Module", "llvm::InComment", "llvm::DenseMapInfo", "mlir::Op", "mlir::toy"]
    define = headers(tmp_path, toy=text).define
    assert [name for name in defined + others if define(tuple(name.split("::")))] == defined


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (LLVM + 'extern "C" {\n__attribute__((weak)) Info *toy_init(void);\n}', {"toy_init"}),
        (LLVM + 'namespace toy { extern "C" int toy_init(); int other(); }', {"toy_init"}),
        (LLVM + "extern const struct Info toy_info;", {"toy_info"}),
        (LLVM + '#define PLUGIN(f) \\\n extern "C" void toy_init() { f(); }', {"toy_init"}),
        (LLVM + 'typedef int (*Init)(void);\n#define TOY_ENTRY "toy_init"', {"toy_init"}),
        ('#include "toy/base.h"\nint toy_init(void);', {"toy_init"}),
        ("int toy_init(LLVMModuleRef); int toy_print(int);", {"toy_init"}),
        (LLVM + "struct Op { int verify(); }; static inline int f() { return g(); }", set()),
        ('#include "mlir/ExecutionEngine/CRunnerUtils.h"\nvoid toy_print(int);', set()),
    ],
)
def test_entry_points(tmp_path, text, found):
    assert headers(tmp_path, plugin=text, base=LLVM).entry_points == found
