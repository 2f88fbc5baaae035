import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core import paths
from steward.core.paths import PathSet


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/order/", ["src/order", "src/order/a/b"], ["src/order-legacy/a", "src", "x/src/order/a"]),
        ("./src//order", ["src/order/a"], ["src/orders"]),
        ("src\\order\\", ["src/order/a"], ["src/a"]),
        ("src/**", ["src", "src/.env", "src/a/b"], ["srcs/a"]),
        ("src/*.py", ["src/a.py"], ["src/a/b.py", "a.py"]),
        ("**/*.md", ["a.md", "a/.b/c.md"], ["a.mdx"]),
        ("src/*/tests/", ["src/a/tests", "src/a/tests/b/c"], ["src/a/b/tests/c"]),
        ("app/[id]/", ["app/[id]/page.tsx"], ["app/x/page.tsx"]),
        ("{api,db}/*.sql", ["db/a.sql"], ["src/a.sql"]),
        ("文档/**", ["文档/中.md"], ["文/a"]),
        (".", ["", "a/b"], []),
    ],
)
def test_what_a_pattern_covers(pattern, inside, outside):
    covered = PathSet([pattern]).covers
    assert [path for path in inside + outside if covered(path)] == inside


def test_only_folders_cover_a_whole_tree():
    assert PathSet(["src/**"]).covers_tree("src/a")
    assert not PathSet(["src/*"]).covers_tree("src/a")


def test_a_case_insensitive_file_system_folds_case_and_accents():
    assert PathSet(["Src/caf\u00e9/"], fold_case=True).covers("src/CAFE\u0301/a")
    assert not PathSet(["Src/"]).covers("src/a")


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    root = tmp_path_factory.mktemp("maze").resolve()
    (root / "a/b").mkdir(parents=True)
    (root / "a/f").touch()
    for link, target in {"l": "a/b", "a/l": "..", "a/b/l": "../f", "dangling": "a/new"}.items():
        (root / link).symlink_to(target)
    return str(root)


@given(
    parts=st.lists(
        st.sampled_from(["a", "b", "f", "l", "..", ".", "dangling", "new"]), min_size=1, max_size=6
    )
)
def test_resolving_agrees_with_realpath(maze, parts):
    path = "/".join(parts)
    assert paths.resolve(path, maze) == os.path.realpath(f"{maze}/{path}")


def test_without_following_a_link_names_itself(maze):
    assert paths.resolve("l/l", maze, follow=False) == f"{maze}/a/b/l"


@pytest.mark.parametrize(
    ("path", "root", "expected"),
    [("/a/b", "/a", "b"), ("/a", "/a", ""), ("/ab", "/a", None), ("/a/b", "/", "a/b"), ("/", "/", "")],
)
def test_a_path_from_a_root(path, root, expected):
    assert paths.relative(path, root) == expected
