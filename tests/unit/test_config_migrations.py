"""Keys that an earlier release documented, and files that cannot be decoded."""

import pytest

from wheelyard._config import load
from wheelyard._core.errors import UsageError

OLD = "publish.github.keep"
NEW = "publish.nightly-keep"


@pytest.mark.parametrize(
    ("base", "override", "expected"),
    [
        ("", "", (7, 7)),
        (f"{OLD} = 2", "", (2, 2)),
        ("", f"{OLD} = 3", (7, 3)),
        (f"{OLD} = 2", f"{OLD} = 3", (2, 3)),
        (f"{OLD} = 2", f"{NEW} = 3", (2, 3)),
        (f"{NEW} = 30", f"{OLD} = 3", (30, 30)),
        (f"{NEW} = 30\n{OLD} = 2", "", (30, 30)),
    ],
)
def test_github_keep_keeps_as_many_nightlies_as_it_did(project, base, override, expected):
    project.configure(
        f'[tool.wheelyard]\nvariants = ["a", "b"]\npublish.github.repository = "me/demo"\n{base}\n'
        f'[[tool.wheelyard.override]]\nwhen.variant = "b"\n{override}'
    )
    config = load.load(project.root)
    found = [config.settings("linux-x86_64", variant).publish for variant in "ab"]
    assert tuple(settings.nightly_keep for settings in found) == expected
    assert found[1].github.repository == "me/demo"


def test_a_wrong_value_of_the_old_key_is_still_refused(project):
    with pytest.raises(UsageError, match="nightly-keep"):
        load.load(project.configure(f"[tool.wheelyard]\n{OLD} = 0").root)


def test_a_file_that_is_not_utf_8_is_refused_with_the_cause(project):
    (project.root / "pyproject.toml").write_text("[tool.wheelyard]", encoding="utf-16")
    with pytest.raises(UsageError, match=r"pyproject\.toml is not UTF-8"):
        load.load(project.root)
