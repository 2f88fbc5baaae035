import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core.impact import owners
from steward.core.impact.owners import Codeowners, Requirement


@pytest.mark.parametrize(
    ("pattern", "path", "on_github", "on_gitlab"),
    [
        ("*", "a/b/.c", True, True),
        ("*.sql", "db/1.sql", True, True),
        ("/docs/*", "docs/a.md", True, True),
        ("/docs/*", "docs/deep/a.md", False, False),
        ("docs/", "src/docs/deep/a.md", True, True),
        ("docs/", "docs", False, False),
        ("docs", "docs/a.md", True, False),
        ("/docs/", "src/docs/a.md", False, False),
        ("internal/README.md", "docs/internal/README.md", False, True),
        ("**/logs", "a/logs/today.txt", True, False),
        ("/api/**", "api/v1/a.yaml", True, False),
        ("/api/**/*.yaml", "api/a.yaml", True, True),
        ("/app/[id]/", "app/[id]/page.ts", True, False),
        ("/v[0-9]/", "v1/a", False, True),
        ("/my\\ api/", "my api/接口.yaml", True, True),
        ("\\#notes", "#notes", False, True),
        ("/API/", "api/a.yaml", False, False),
    ],
)
def test_patterns(pattern, path, on_github, on_gitlab):
    assert bool(Codeowners(f"{pattern} @a", "github").owners(path)) == on_github
    assert bool(Codeowners(f"{pattern} @a", "gitlab").owners(path)) == on_gitlab


def test_github_takes_the_last_valid_line_whole():
    rules = Codeowners("* @all\n/api/ @a b@example.com # not @c\n/api/ nobody\n!/api/ @d\n/api/free/\n")
    assert rules.requirements("api/x.yaml") == [Requirement(("a", "b@example.com"))]
    assert rules.owners("api/free/x.yaml") == []
    assert rules.owners("README") == ["all"]


def test_gitlab_sections_are_independent():
    text = """
        * @all
        [Data][2] @dba @acme/data/core
        /db/
        !/db/seeds/
        /db/seeds/ @late
        ^[Docs] @writers
        *.sql
        ^[data]
        /db/legacy/ @old junk # @commented
    """
    rules = Codeowners(text, "gitlab")
    assert rules.requirements("db/1.sql") == [
        Requirement(("all",)),
        Requirement(("dba", "acme/data/core"), 2, False, "Data"),
        Requirement(("writers",), 1, True, "Docs"),
    ]
    assert rules.owners("db/seeds/a.csv") == ["all"]
    assert rules.owners("db/legacy/a.csv") == ["all", "old", "commented"]


def test_the_first_file_found_is_read_in_its_own_dialect():
    tree = {"CODEOWNERS": b"\xef\xbb\xbf[API] @root\r\napi/\r\n", ".github/CODEOWNERS": b"* @hub\n"}
    assert owners.load(tree.get).owners("api/a") == ["hub"]
    assert owners.load(tree.get, "gitlab").owners("api/a") == ["root"]
    assert owners.load({}.get).owners("api/a") == []


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("ab/*?[]^!\\#@ \n2", max_size=30), st.sampled_from(["github", "gitlab"]))
def test_no_earlier_line_overrides_a_final_catch_all(noise, dialect):
    rules = Codeowners(f"{noise}\n[Last]\n* @z\n", dialect)
    assert "z" in rules.owners("a/b")
