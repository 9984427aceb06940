"""What `wheelyard size` says that a split would save."""

from wheelyard._wheel import sharing
from wheelyard._wheel.sharing import Shareable

CORE = Shareable("demo/libcore.so", 30_000_000, "a", uses_python=False)
MODULE = Shareable("demo/_m.so", 5_000_000, "b", uses_python=True)


def test_one_pythons_wheel_is_advised_by_what_uses_no_python():
    advice = sharing.advice({"demo-1.0-cp312-cp312-linux_x86_64.whl": [CORE, MODULE]})
    assert "demo/libcore.so does not use Python's C API" in advice
    assert "up to 30.0 MB for each further Python" in advice
    assert sharing.advice({"demo-1.0-cp312-abi3-linux_x86_64.whl": [CORE, MODULE]}) is None


def test_a_split_is_advised_for_the_limit_only_if_each_file_would_fit():
    assert "under the limit" in sharing.advice_for_limit(40_000_000, [CORE, MODULE], 31_000_000)
    assert sharing.advice_for_limit(40_000_000, [CORE, MODULE], 29_000_000) is None
