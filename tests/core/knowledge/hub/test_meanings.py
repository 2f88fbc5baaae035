import pytest
from hypothesis import given
from hypothesis import strategies as st

from steward.core.knowledge.hub.meanings import figures, figures_differ


@pytest.mark.parametrize(
    ("one", "other", "differing"),
    [
        ("after 14 days", "a 30-day window", ("14 days", "30-day")),
        ("保存十四天", "two weeks", None),
        ("24 hours", "1 day", None),
        ("up to $1,000", "up to 500 dollars", ("$1,000", "500 dollars")),
        ("3 retries", "重试5次", ("3 retries", "5次")),
        ("at most 100 items", "at most 50 items", ("100 items", "50 items")),
        ("3 retries within 5 s", "within 5 seconds", None),
        ("14 days, since 2026-01-31 (ADR-12, v1.2.3)", "14 days, since 2027年2月1日 (ADR-13, v2.0.0)", None),
        ("0.5%", "1 %", ("0.5%", "1 %")),
    ],
)
def test_which_figures_differ(one, other, differing):
    assert figures_differ(figures(one), figures(other)) == differing


@given(st.text("0123456789.,-$% 十二百天daysone", max_size=24))
def test_a_text_agrees_with_itself(text):
    assert figures_differ(figures(text), figures(f"{text}\n")) is None
