import pytest

from steward.hooks.effects import Run
from steward.hooks.shell.analyser import analyse
from steward.hooks.shell.apply_patch import PatchedFile, parse_patch
from steward.hooks.shell.programs.table import TABLES, table
from support.shell import objections, scoped, written

PATCH = """*** Begin Patch
*** Add File: src/new.py
+one
+*** Delete File: README.md
*** Update File: src/a
*** Move to: docs/b
@@
-a
+b
*** Delete File: src/b.py
*** End Patch"""


def effects_of(project, command):
    return analyse(command, str(project.root))


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("cat >src/n.md <<'E'\nrm docs/a\nE", False),
        ("if :; then echo 'a -> b'; fi", False),
        ("cp docs/a src/ 2>/dev/null", False),
        ("date | tee -a src/log", False),
        ("python3 -c \"open('docs/a','w')\"", True),
        ("perl -pi -e s/a/b/ docs/a", True),
        ("cd src && rm ../docs/a", True),
        ("cd src/absent; touch a", True),
        ("rm docs/a;" + "$(" * 40, True),
    ],
)
def test_faults_reported_in_other_guards(project, command, denied):
    assert bool(objections(scoped(project, "src/**"), command)) == denied


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("sed -i '' 's/a/b/' src/a", {"src/a"}),
        ("sed -i .bak -e 's/a/b/' src/a", {"src/a", "src/a.bak"}),
        ("sed -E -i '' -e 's/a/b/' src/a", {"src/a"}),
        ("echo src/a | xargs -J % cp % docs/c", {"docs/c"}),
        ("find -E src -regex '.*/(a|c)' -delete", {"src/a"}),
        ("mkdir -p src; rm -f src/none", set()),
        ("git checkout --=x -a-b main", set()),
        ("mkdir -p src/x/y", {"src/x/y"}),
        ("echo > src/$NAME; echo > docs/log-$$.txt", {"src/*", "docs/log-0*.txt"}),
        ("make && cd src; touch n", {"n", "src/n"}),
        ("if make; then d=src; else d=docs; fi; touch $d/n", {"src/n", "docs/n"}),
        ("cat none && cd src; touch n", {"n", "src/n"}),
        ("cd none && touch n", set()),
        ("set -e; cd none; touch n", set()),
        ("for d in src docs; do make && break; done; touch $d/n", {"src/n", "docs/n"}),
        ("black src/b.py docs; black --check README.md", {"src/b.py", "docs/*"}),
        ("uv run ruff check --fix --select E src/b.py; ruff check docs", {"src/b.py"}),
        ("npx prettier@3 --write 'docs/**/*.md'; gofmt -l -w ./src/...", {"docs/*", "src/*"}),
        ("python3 -m isort src/b.py", {"src/b.py"}),
        ("go build -o bin/x ./src; curl -sLo docs/f https://example.com/g", {"bin/x", "docs/f"}),
        (
            "cd docs; curl -O https://example.com/a/g.txt?v=1; wget -P d https://example.com/h",
            {"docs/g.txt", "docs/d/h"},
        ),
        ("printf '%s\\n' ,s/a/b/ w q | ed -s docs/a; vim -es -c '%p' -c q src/a", {"docs/a"}),
        ("ruby -e 'File.write(\"docs/r\", 1)'; ruby -pi -e 'x' src/a", {"docs/r", "src/a"}),
        ("parallel touch src/{} ::: x y", {"src/x", "src/y"}),
        (f"apply_patch <<'E'\n{PATCH}\nE", {"src/new.py", "src/a", "docs/b", "src/b.py"}),
    ],
)
def test_writes(project, command, paths):
    assert written(project, command) == paths


@pytest.mark.parametrize(
    "command", ['rm "$TARGET"', "make | xargs rm", "cd $D && touch a", "curl x | git apply"]
)
def test_a_write_with_no_known_folder_is_denied_unless_everything_is_writable(project, command):
    assert effects_of(project, command).unresolved
    assert objections(scoped(project, "src/"), command)
    assert not objections(scoped(project, "."), command)


@pytest.mark.parametrize(
    ("command", "read_only", "opaque"),
    [
        ("cd src && ls | wc -l > /dev/null; git log; git branch -a", True, False),
        ("python3 -c 'import json; print(json.dumps(1))'; awk 1 src/a; sed -n 1p src/a", True, False),
        ("find . -name '*.py' -exec grep -l x {} +", True, False),
        ("git add .; git branch x; sleep 1; touch src/a", False, False),
        ("make", False, True),
        ("bash src/a", False, True),
        ("./cat src/a", False, True),
        ("python3 -c 'import shop'", False, True),
        ("python3 -c 'import pathlib; pathlib.Path(\"src/a\").lchmod(0)'", False, True),
        ('eval "$CODE"', False, True),
        ("touch ${OUT:-src}/a", False, True),
    ],
)
def test_what_only_looks_and_what_must_be_checked_afterwards(project, command, read_only, opaque):
    effects = effects_of(project, command)
    assert (effects.read_only, bool(effects.opaque)) == (read_only, opaque)


def test_a_search_that_follows_links_ends_at_a_loop(project):
    (project.root / "src/out").symlink_to("../docs")
    (project.root / "docs/back").symlink_to("../src")
    assert written(project, "find -L src -name a -exec touch {} +") == {"src/a", "docs/a"}
    assert written(project, "grep -Rl --include=a '' src | xargs touch") == {"src/a", "docs/a"}


def test_runs_have_their_wrappers_taken_off(project):
    effects = effects_of(project, "cd src; A=1 env B=$X timeout 5 make -j $N &")
    assert effects.runs == [Run("make", ("-j", None), f"{project.root}/src", (("A", "1"), ("B", None)))]
    assert effects.background


def test_reads_tell_content_from_names(project):
    reads = effects_of(project, "ls docs; grep -r a src; make | rg a; head -n 1 < README.md").reads
    found = [(read.path.rpartition("/")[2], read.tree, read.names_only) for read in reads]
    assert found == [("docs", False, True), ("src", True, False), ("README.md", False, False)]


@pytest.mark.parametrize("listing", ["git ls-files docs", "find docs -type f", "rg --files docs"])
def test_a_reader_of_listed_files_reads_them(project, listing):
    reads = effects_of(project, f"{listing} | xargs grep a").reads
    opened = [
        (read.path.removeprefix(f"{project.root}/"), read.tree) for read in reads if not read.names_only
    ]
    assert opened in ([("docs", True)], [("docs/a", False)])


def test_content_is_reported_and_marked_for_the_journal_to_leave_out(project):
    command = "cat > src/c <<'E'\ntext\nE\ngit commit -m \"$(cat <<E\nmessage\nE\n)\"; echo a b >> src/d"
    effects = effects_of(project, command)
    assert [write.content for write in effects.writes] == ["text\n", "a b\n"]
    assert [command[start:end] for start, end in effects.content_spans] == ["text\n"]


@pytest.mark.parametrize(
    ("command", "is_left_out"),
    [
        ("cat > src/c <<< 'TEXT'", True),
        ("echo -n 'TEXT' > src/c", True),
        ('printf %s "TEXT $HOME" | tee src/c', True),
        ("python3 - <<E\nopen('src/c', 'w').write('TEXT')\nE", True),
        ("node -e \"require('fs').writeFileSync('src/c', 'TEXT')\"", True),
        ("echo 'TEXT'", False),
        ("touch src/c; git commit -m 'TEXT'", False),
        ("python3 - <<E\nprint('TEXT')\nE", False),
    ],
)
def test_long_text_is_marked_only_if_it_goes_into_a_file(project, command, is_left_out):
    text = "many words " * 10
    command = command.replace("TEXT", text)
    spans = effects_of(project, command).content_spans
    assert any(text in command[start:end] for start, end in spans) == is_left_out


def test_content_is_marked_even_where_it_would_not_be_written(project):
    assert effects_of(project, "cd none && cat > a <<E\ntext\nE").content_spans == [(23, 28)]


def test_asking_git_starts_nothing_that_the_repository_configures(project, tmp_path):
    mark = tmp_path / "ran"
    project.commit({".gitattributes": "* filter=f diff=d\n"})
    for key in ("core.fsmonitor", "filter.f.clean", "diff.d.textconv", "diff.external"):
        project.git("config", key, f"touch {mark}; cat")
    project.write({"src/a": "b\n"})
    assert written(project, "git checkout .; touch $(git diff --name-only; git ls-files -m)") == {"src/a"}
    assert not mark.exists()


def test_no_program_has_two_rows():
    names = [name for module in TABLES for name in table(module)]
    assert len(names) == len(set(names))


def test_patch_envelope():
    assert parse_patch(PATCH) == [
        PatchedFile("src/new.py", "write", "one\n*** Delete File: README.md\n"),
        PatchedFile("src/a", "delete"),
        PatchedFile("docs/b", "write", "b\n"),
        PatchedFile("src/b.py", "delete"),
    ]
