"""A library that links the GPU driver directly. The driver here is a stand-in of that name."""

import pytest
from support.native import NativeBuilder, opens

DRIVER = """
struct Big { long a, b, c; };
int cuInit(unsigned flags) { return flags == 5 ? 0 : 1; }
int cuGetErrorString(int status, const char **text) { *text = "real"; return 0; }
double cuMix(long a, long b, long c, long d, long e, long f, long g, long h, long i, double x,
             float y, struct Big big) {
  return a + 2*b + 3*c + 4*d + 5*e + 6*f + 7*g + 8*h + 9*i + 10*x + 11*y + 12*big.c;
}
struct Big cuBig(long n) { return (struct Big){n, n + 1, n + 2}; }
"""
USER = """
#include <pthread.h>
struct Big { long a, b, c; };
int cuInit(unsigned), cuGetErrorString(int, const char **);
double cuMix(long, long, long, long, long, long, long, long, long, double, float, struct Big);
struct Big cuBig(long);
int init(void) { return cuInit(5); }
const char *describe(void) { const char *text = 0; cuGetErrorString(1, &text); return text; }
long big(void) { return cuBig(40).c; }
static pthread_barrier_t start;
static void *call(void *unused) {
  pthread_barrier_wait(&start);
  return (void *)(long)cuMix(1, 2, 3, 4, 5, 6, 7, 8, 9, 1.5, 2.0f, (struct Big){0, 0, 3});
}
long race(void) {
  pthread_t threads[8];
  long sum = 0;
  void *result;
  pthread_barrier_init(&start, 0, 8);
  for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, call, 0);
  for (int i = 0; i < 8; i++) pthread_join(threads[i], &result), sum += (long)result;
  return sum;
}
"""
START = "import demo; demo.lib.describe.restype = ctypes.c_char_p\n"


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_import_needs_no_driver_and_calls_reach_one_intact(context, project, arch, tmp_path):
    builder = NativeBuilder(context, project, arch)
    (tmp_path / "libcuda.so.1").write_bytes(builder.library("libcuda.so.1", DRIVER))
    library = builder.library("user.so", USER, "-l:libcuda.so.1", "-pthread", "-Wl,-z,now")
    site = builder.repair(
        {"demo/__init__.py": opens("user.so"), "demo/user.so": library}, "--lazy", "libcuda.so.1"
    )
    assert not list(site.rglob("*cuda*"))

    hidden = tmp_path / "hidden"  # An unloadable file hides any real driver of this machine.
    hidden.mkdir(), (hidden / "libcuda.so.1").write_text("no driver")
    code = START + "print(demo.lib.init(), demo.lib.describe().decode())"
    output = builder.python(code, site, env={"LD_LIBRARY_PATH": str(hidden)})
    assert output.startswith("100 libcuda.so.1 is not installed")

    code = START + "print(demo.lib.race(), demo.lib.big(), demo.lib.init(), demo.lib.describe())"
    one_call = sum(n * n for n in range(1, 10)) + 15 + 22 + 36
    output = builder.python(code, site, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert output == f"{8 * one_call} 42 0 b'real'\n"


def test_a_library_whose_variable_is_used_cannot_be_lazy(context, project):
    builder = NativeBuilder(context, project)
    builder.library("libother.so", "int setting;")
    source = "extern int setting; int get(void) { return setting; }"
    library = builder.library("user.so", source, "-lother", f"-Wl,-rpath,{builder.folder}")
    builder.repair({"demo/user.so": library}, "--lazy", "libother.so", status=1)
    assert "uses its variable setting" in builder.log
