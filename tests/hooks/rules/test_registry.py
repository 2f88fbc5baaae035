import importlib
import pkgutil

from steward.core import config
from steward.hooks import rules
from steward.hooks.rules import registry


def test_no_rule_is_left_out():
    modules = (
        importlib.import_module(f".{each.name}", rules.__name__)
        for each in pkgutil.iter_modules(rules.__path__)
    )
    assert set(registry.parts_of(registry.MODULES)) == {
        rule for module in modules for rule in getattr(module, "RULES", ())
    }


def test_every_rule_that_looks_at_reads_is_asked_about_them():
    active = registry.active(config.DEFAULTS)
    assert active.judging_reads == [rule for rule in active.judging if not rule.writes_only]
