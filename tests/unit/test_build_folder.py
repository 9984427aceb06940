from wheelyard._build import incremental


def test_an_incremental_build_keeps_cmakes_files_but_not_those_of_setuptools(tmp_path):
    kept = ["a.c", "build/CMakeCache.txt", "build/lib.a", "build/lib/a.o"]
    for name in [*kept, "a.o", "build/lib.linux-x86_64/old.so", "build/temp.linux-x86_64/a.o"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    incremental.clear(tmp_path, {tmp_path / "a.c"}, ())
    left = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {tmp_path / name for name in kept}
