import pytest

from support.hub import Hub, entity, signal
from support.wiki import CLEAN, SOURCE, days_ago, in_knowledge, page, places, run

FIELDS = "| Field | Type |\n|---|---|\n"
# Each fault is on the line that ends in ←.
FAULTS = [
    ("links", "zz.md", page("# A\n\nText,\n[gone](gone.md) ←")),
    ("links", "zz.md", page("见[说明](目录/没有.md) ←")),
    ("links", "zz.md", page("[a](guide.md#c-api-v1-0) ←")),
    ("links", "zz.md", page("# 标题\n\n[甲](#没有的标题) ←")),
    ("links", "zz.md", page("[a](../../README.md#gone) ←")),
    ("links", "zz.md", page("![图](img/图.png) ←")),
    ("links", "zz.md", page('<p>\n<img src="gone.png"> ←\n</p>')),
    ("links", "zz.md", page("[a][ref] ←\n\n[ref]: gone.md")),
    ("links", "zz.md", page("| a |\n|---|\n| [[没有的页面]] | ←")),
    ("links", "zz.md", page("[[Guide#No such heading]] ←")),
    ("links", "zz.md", page("[a](../../src/billing.py#Invoice#gone) ←")),
    ("links", "zz.md", page("See `src/billing.py#Gone`. ←")),
    ("links", "zz.md", page("", sources="\n  - src/billing.py#Invoice\n  - src/billing.py#Invoice#gone ←")),
    ("links", "zz.md", page("", sources="[src/gone.py] ←")),
    ("terms", "zz.md", page("We send a Reimbursement. ←")),
    ("terms", "zz.md", page("第一行\n用户可以申请退钱。 ←")),
    ("terms", "zz.md", page("用户可以申请退款（Payback）。 ←")),
    ("terms", "zz.md", page("| 中文 | 英文 |\n|---|---|\n| 订单 | Order |\n| 退款 | Payback | ←")),
    ("terms", "glossary/zz.md", page("Text.", cn="返款", en="Refund ←")),
    ("terms", "glossary/zz.md", page("# Refund ←\n\nA coupon for the next purchase.")),
    (
        "terms",
        "zz-glossary.md",
        page("# Glossary\n\n- **订单** (Order): 一次购买\n- **订单** (Purchase): 一次购买 ←"),
    ),
    ("terms", "词汇.md", page("# 词汇\n\n## 发票\n\n付款的凭证。\n\n## 发票 ←\n\n仓库里的一张清单。")),
    ("terms", "zz.md", page("| Term | Avoid |\n|---|---|\n| Cart | basket |\n\nFill the baskets. ←")),
    (
        "terms",
        "zz.md",
        page("| Use | Don't use |\n|---|---|\n| allowlist | whitelist |\n\nTo avoid it, whitelist us. ←"),
    ),
    (
        "terms",
        "zz.md",
        page(
            "| 中文（推荐） | 禁止使用 |\n|---|---|\n| 登录 | 登陆 |\n| 注销 | 无 |\n\n## 术语\n\n先登陆。 ←"
        ),
    ),
    (
        "terms",
        "zz.md",
        page('## Glossary\n\n- **SKU**: a stock unit (do not use "item code")\n\n## Use\n\nThe item code. ←'),
    ),
    ("terms", "zz.md", page("## 术语\n\n- **账户**：资金账户。不要使用“帐户”。\n\n## 用法\n\n查看帐户。 ←")),
    (
        "terms",
        "zz.md",
        page("## Terms\n\n### Tenant\n\nA customer.\n\nDeprecated names: org\n\n## Use\n\nAn org. ←"),
    ),
    ("terms", "zz.md", page("## Word list\n\n- Use `sign in`, not `log on`\n\n## Use\n\nLog on first. ←")),
    ("terms", "zz.md", page("# Glossary\n\nRefund ←\n: A coupon for the next purchase.")),
    ("terms", "zz.md", page("", terms="\n  - {cn: 订单, en: Order}\n  - {cn: 退款, en: Payback} ←")),
    ("terms", "zz.md", page("Ask for a refund (退费). ←")),
    ("terms", "zz.md", page("**运单**（Waybill）随货走。\n打印运单（Label）。 ←")),
    ("contradictions", "zz.md", page("# Refund model\n\n## Fields\n\n- `amount` — float ←")),
    ("contradictions", "zz.md", page("As Decision 1 says. ←")),
    ("contradictions", "zz.md", page("", depends_on="[adr-1] ←")),
    ("contradictions", "decisions/zz.md", page("# Extend the refund period\n\nAsk within 30 days. ←")),
    ("contradictions", "decisions/龟.md", page("# 延长发票保存时限\n\n改为十五年。 ←")),
    ("terms", "zz.md", page("# Glossary\n\n- 仓库：Warehouse，放货的地方\n- 仓库 = Depot ←")),
    ("contradictions", "zz.md", page("The `amount` field of `Refund` is an int. ←")),
    ("contradictions", "zz.md", page("Refund 的 `amount` 字段类型为 int。 ←")),
    (
        "contradictions",
        "zz.md",
        page("| Entity | Field | Type |\n|-|-|-|\n| Cart | amount | text |\n| Refund | amount | int | ←"),
    ),
    ("contradictions", "zz.md", page("# Notes\n\n## Refund\n\n- **amount**: list<int> ←")),
    ("contradictions", "zz.md", page("Old orders are replaced nightly, as `adr-1` requires. ←")),
    ("contradictions", "zz/ADR-9-window.md", page("# Refund window\n\n30 days. ←")),
    ("contradictions", "zz.md", page("The refund's `amount` is an integer number of cents. ←")),
    ("contradictions", "zz.md", page("Mind that `refund.amount` is a float. ←")),
    ("contradictions", "zz.md", page("# Refund\n\n1. `amount` is an int ←")),
    ("contradictions", "zz.md", page("# 运单\n\n- 运费：decimal\n\n运单.运费 的类型是 int。 ←")),
    ("contradictions", "zz.md", page("# 运单\n\n- 运费：decimal\n\n运单的运费字段类型为整数。 ←")),
    ("terms", "zz.md", page("## Terms\n\n- **Depot**: a hall. Avoid *shed*.\n\n## Use\n\nA shed. ←")),
    ("terms", "zz.md", page("## 术语\n\n- 网点：分拣处（不要写成站点）\n\n## 用法\n\n送到站点。 ←")),
    ("staleness", "zz.md", page("# Old", updated=f"{days_ago(31)} ←")),
    ("staleness", "zz.md", page("# 旧", updated="2020年3月1日 ←")),
    ("staleness", "zz.md", page("# Odd", updated="last week ←")),
    ("contradictions", "zz.md", page(f"# Refund\n\n{FIELDS}| id | int |\n| `amount` | float | ←")),
    (
        "contradictions",
        "zz.md",
        page("# 接口\n\n## Refund\n\n| 字段 | 类型 |\n|---|---|\n| amount | int | ←"),
    ),
    ("contradictions", "zz.md", page("Note that `Order.amount` is a string. ←")),
    ("contradictions", "zz.md", page("`Refund.amount` 的类型是 int。 ←")),
    (
        "contradictions",
        "entities/zz.md",
        page("", title="Refund", fields="\n  - {name: a, type: b}\n  - {name: amount, type: int} ←"),
    ),
    ("contradictions", "zz.md", page("We follow [the window](decisions/0001-window.md). ←")),
    ("contradictions", "zz.md", page("依据 ADR-0001 执行。 ←")),
    ("contradictions", "zz.md", page("", related="[adr-1] ←")),
    ("contradictions", "decisions/zz.md", page("# ADR-9: Refund window\n\nIt lasts\n30 days. ←")),
    (
        "contradictions",
        "decisions/zz.md",
        page("# Refund deadline\n\nRefunds close after 60 days, unlike before. ←"),
    ),
    ("contradictions", "decisions/龟.md", page("# 发票的保存期限\n\n## 决定\n\n保存 5 年。 ←")),
]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_clean_wiki_gives_no_finding(project, saved):
    project.commit(in_knowledge({name: saved(text) for name, text in CLEAN.items()}) | SOURCE)
    for _ in ("cold", "cached"):
        done = run(project)
        assert (done.findings, done.limitations, done.decision) == ([], [], "pass")


@pytest.mark.parametrize(("check", "name", "text"), FAULTS, ids=range(len(FAULTS)))
def test_a_planted_fault_is_found_at_its_line(wiki, check, name, text):
    wiki.write(in_knowledge({name: text.replace(" ←", "") + "\n"}))
    assert places(run(wiki)) == [(check, name, text[: text.index("←")].count("\n") + 1)]


@pytest.mark.parametrize(
    "text",
    [
        "`Refund.amount` is a number. See ~~[the window](decisions/0001-window.md)~~.",
        "Say refund, not reimbursement. A refund (见下文) is quick.",
        "## Glossary\n\n- **Gift card**: money on a card (not refundable)\n\n## Use\n\nOrders are refundable.",
        "| 名称 | 英文名 | 类型 |\n|---|---|---|\n| 退款 | returned | bool |",
        f"# Refund\n\n{FIELDS}| amount | NUMERIC(10, 2) NOT NULL |\n| amount | BigDecimal (required) |",
    ],
)
def test_what_only_looks_like_a_fault(wiki, text):
    wiki.write(in_knowledge({"zz.md": page(text + "\n")}))
    assert run(wiki).findings == []


def test_the_shorter_glossary_is_the_one_that_strays(wiki):
    longer = page("# Glossary\n\n- Depot: a sorting hall\n- Lane: a pair of depots\n")
    wiki.write(in_knowledge({"a.md": page("# Terms\n\n- Lane: one conveyor belt\n"), "b.md": longer}))
    assert places(run(wiki)) == [("terms", "a.md", 6)]


def test_two_tables_on_one_page_do_not_block(wiki):
    tables = f"# Cart\n\n{FIELDS}| id | uuid |\n\nEach line has:\n\n{FIELDS}| id | int |\n"
    wiki.write(in_knowledge({"entities/cart.md": page(tables)}))
    assert [each.severity for each in run(wiki).findings] == ["warning"]


def test_a_change_log_may_name_a_superseded_decision(wiki):
    wiki.write(in_knowledge({"CHANGELOG.md": page("- Added ADR-1.\n")}))
    assert run(wiki).findings == []


def test_each_line_that_relies_on_a_superseded_decision(wiki):
    wiki.write(in_knowledge({"zz.md": page("See ADR-1.\n\nAnd [this](decisions/0001-window.md).\n")}))
    assert places(run(wiki)) == [("contradictions", "zz.md", 4), ("contradictions", "zz.md", 6)]


def test_without_updated_the_last_commit_counts(wiki, monkeypatch):
    wiki.commit(in_knowledge({"fresh.md": "# Fresh\n"}))
    assert run(wiki).findings == []
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{days_ago(40)}T12:00:00Z")
    wiki.commit(in_knowledge({"旧 页.md": "# Old\n"}))
    wiki.write(in_knowledge({"draft.md": "# Draft\n"}))
    done = run(wiki)
    assert places(done) == [("staleness", "旧 页.md", 1)]
    assert "1 page is unknown" in done.limitations[0]


def test_a_source_that_changed_after_its_page(wiki):
    wiki.commit({"src/billing.py": SOURCE["src/billing.py"] + "# more\n"})
    assert places(run(wiki)) == [("staleness", "guide.md", 3)]
    wiki.commit(in_knowledge({"guide.md": CLEAN["guide.md"] + "\nChecked.\n"}))
    assert run(wiki).findings == []


def test_a_page_that_did_not_change_is_judged_by_those_that_did(wiki):
    run(wiki)
    wiki.write(
        in_knowledge(
            {
                "entities/refund.md": page("# Refund\n"),
                "glossary/cart.md": page("", en="Cart", avoid="folder"),
            }
        )
    )
    (wiki.root / "docs/knowledge/logo.png").unlink()
    done = run(wiki)
    assert done.evidence[0].summary.endswith("2 read anew")
    assert sorted(places(done)) == [("links", "guide.md", line) for line in (7, 7, 10, 10)] + [
        ("terms", "guide.md", 8)
    ]


def test_a_classified_page_is_never_quoted(wiki):
    body = f"# Refund\n\n[x](takeover.md) 退款（Takeover）\n\n{FIELDS}| amount | takeover |\n\n## Takeovers\n"
    wiki.write(
        in_knowledge(
            {
                "entities/a.md": page(body, classification="secret"),
                "b.md": page("[x](entities/a.md#takeoverz)"),
            }
        )
    )
    done = wiki.steward("health", "daily", "--json", code=1).stdout
    told = (done + next(wiki.repo.state.glob("health/*/daily-*.md")).read_text()).replace("takeoverz", "")
    assert "classified" in told and "takeover" not in told.lower()


def test_backflow_that_is_stuck(tmp_path, monkeypatch):
    hub = Hub.found(tmp_path, bare=False)
    billing = hub.joined_by("billing")
    billing.push("fresh", entities=[entity("A")])
    assert run(hub).findings == []
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{days_ago(3)}T12:00:00Z")
    hub.commit({"signals/auto-ingest/order/old.yaml": signal("order", "old")})
    assert places(run(hub)) == [("backflow", "signals/auto-ingest/order/old.yaml", 1)]
    hub.root.rename(tmp_path / "away")
    billing.push("offline")
    assert ("backflow", ".wiki-context/staging/offline.pending.yaml", 1) in places(run(billing))
