from support.shell import scoped


def explain(project, *words, **options):
    return project.steward("explain", *words, **options).stdout


def test_shows_effects_and_the_verdict_but_runs_and_records_nothing(project):
    scoped(project, "src/")
    shown = explain(project, "--", "cat a > ../docs/b && make", cwd="src")
    assert "write\tdocs/b\tcat" in shown
    assert "read\tsrc/a\tcat" in shown
    assert "Verdict: deny\n  write-set: docs/b is outside" in shown
    assert not (project.root / "docs/b").exists()
    assert project.journal("decision") == project.journal("request") == []


def test_takes_one_string_several_words_or_standard_input(project):
    scoped(project, "src/")
    spellings = [
        explain(project, "--json", "--", "touch 'src/a b'"),
        explain(project, "--", "touch 'src/a b'", "--json"),
        explain(project, "--json", "touch", "src/a b"),
        explain(project, "--json", "-", stdin="touch 'src/a b'"),
    ]
    assert len(set(spellings)) == 1
    assert '"verdict": "pass"' in spellings[0]
    assert '"path": "src/a b"' in spellings[0]


def test_a_syntax_error_is_named(project):
    assert "line 1: a ' is never closed" in explain(scoped(project, "src/"), "--", "echo 'a")
