import posixpath
import re

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.console.cli.main import steward
from steward.core.knowledge import front_matter
from steward.core.knowledge.entry import Entry
from steward.core.knowledge.hub import change
from steward.hooks.skills import bundle

FILES = bundle.skill_files("steward-dev") | bundle.skill_files("steward-wiki")
SECTIONS = [bundle.agents_section("billing"), bundle.agents_section("")]


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".md")])
def test_pages_are_valid_and_their_links_lead_somewhere(name):
    page = Entry(name, FILES[name])
    assert list(front_matter.faults(page)) == []
    targets = {posixpath.normpath(f"{posixpath.dirname(name)}/{link.target}") for link in page.outline.links}
    assert targets <= set(FILES)


def test_every_command_and_option_that_is_named_exists():
    named = re.findall(r"(?:^|`)steward (\w+) (\w+)([^`\n]*)", "\n".join([*FILES.values(), *SECTIONS]), re.M)
    assert len(named) > 20
    context = click.Context(steward)
    for group, verb, rest in named:
        command = steward.get_command(context, group).get_command(context, verb)
        assert set(re.findall(r"--[\w-]+", rest)) <= {
            option for each in command.params for option in each.opts
        }


def test_the_backflow_template_is_valid():
    text = FILES["steward-dev/templates/backflow.yaml"]
    assert change.parse(text.encode(), "template", "billing", "add-refunds").entities[0].name == "Refund"


@given(st.lists(st.sampled_from(["# Rules", "", "- 中文"])), st.sampled_from(["\n", "\r\n"]))
def test_a_section_comes_and_goes_and_leaves_the_rest(lines, newline):
    text = "".join(line + newline for line in lines)
    once = bundle.with_section(text, SECTIONS[0])
    assert bundle.with_section(once, SECTIONS[1]) == bundle.with_section(text, SECTIONS[1])
    assert bundle.without_section(once) == text
