import click

from steward.console.cli import main


def leaves(command, words=()):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from leaves(command.get_command(None, name), (*words, name))
    else:
        yield " ".join(words), command


def test_every_command_has_help_and_the_common_options():
    lacking = {
        name: missing
        for name, command in leaves(main.steward)
        if (missing := {"--json", "-C"} - {flag for option in command.params for flag in option.opts})
        or not command.help
    }
    # These speak another protocol on stdout, or hand the terminal over.
    assert set(lacking) <= {"console", "knowledge mcp", "agent run"}


def test_version_and_a_mistyped_command(project):
    assert project.steward("--version").stdout.startswith("steward 0.")
    assert "Did you mean 'release'?" in project.steward("relase", code=2).stderr


def test_shell_completion(project):
    words = {"_STEWARD_COMPLETE": "bash_complete", "COMP_WORDS": "steward release app", "COMP_CWORD": "2"}
    assert project.steward(env=words).stdout.split() == ["plain,approve"]


def test_chinese_names_survive_a_locale_that_is_not_utf8(guarded):
    guarded.write_tool("docs/中")
    plain = {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "gbk"}
    assert "docs/中" in guarded.steward("release", "list", env=plain).stdout
