import itertools
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from steward.hooks.shell.analyser import analyse
from support.shell import objections, scoped
from support.shell_inputs import FIXTURES, LARGE_INPUTS, mutations


@pytest.mark.parametrize("name", [name for name in LARGE_INPUTS if "30 MB" not in name])
def test_a_hostile_input_gets_an_answer(project, name):
    effects = analyse(LARGE_INPUTS[name](), str(project.root))
    assert not (effects.error and effects.read_only)
    assert effects.opaque or not effects.error


def test_what_comes_before_a_syntax_error_or_a_limit_is_still_judged(project):
    for command in ("rm docs/a\nif", "rm docs/a;" + "$(" * 40, "rm docs/a;" + "$(" * 10_000):
        effects = analyse(command, str(project.root))
        assert effects.error
        assert [write.path for write in effects.writes] == [f"{project.root}/docs/a"]


def test_a_long_loop_does_not_hide_what_follows_it(project):
    effects = analyse(
        "for a in {1..999}; do for b in {1..999}; do : $a$b; done; done; rm docs/a", str(project.root)
    )
    assert f"{project.root}/docs/a" in [write.path for write in effects.writes]


def test_mutated_commands_get_a_verdict_from_every_rule(project):
    scoped(project, "src/", config="team_rules: [{name: n, message: m, command: '^npm'}]")
    commands = (command for command in mutations(seed=1) if "git" not in command and len(command) < 2000)
    verdicts = {bool(objections(project, command)) for command in itertools.islice(commands, 1500)}
    assert verdicts == {True, False}


def test_threads_get_the_same_answers(tmp_path):
    subprocess.run(["sh", FIXTURES / "fixture.sh", tmp_path], check=True)
    # What git and date print may differ from one moment to the next.
    plain = (one for one in mutations(seed=2) if len(one) < 200 and "git" not in one and "date" not in one)
    commands = list(itertools.islice(plain, 400))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda command: analyse(command, str(tmp_path)), commands))
    assert together == [analyse(command, str(tmp_path)) for command in commands]
