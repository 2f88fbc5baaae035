"""A small wiki in Chinese and English with nothing wrong in it, and running the loops on one."""

import time

from steward.core import clock
from steward.core.health import loops, subject


def days_ago(days):
    return clock.stamp(time.time() - days * 86400)[:10]


def page(body, **meta):
    header = "".join(f"{key}: {value}\n" for key, value in ({"updated": days_ago(0)} | meta).items())
    return f"---\n{header}---\n{body}"


GUIDE = """\
# Guide

Read [the refund](entities/refund.md#fields), [[Refund window]], [[退款]], [[entities/refund#Fields|its fields]],
[空格](<目录/退款 流程.md#第一步申请>), [again](%E7%9B%AE%E5%BD%95/退款%20流程.md#备注-1), [a folder](entities/),
[from the root](/README.md), [code](../../src/billing.py#Invoice#total), [a line](../../src/billing.py#L2),
[the top](#top), [here](#c--api-v10), <a href="#by-hand">html</a>, ![logo](logo.png?raw=true), ![[logo.png]],
<team@example.com>, [site](https://example.com/gone), `src/billing.py#Invoice` and `an/example.py#Class#method`.

A reimbursement_id and `reimbursement` in code are fine. So are 部分退款（Partial refund） and 退款（Refund）.
Avoid the word reimbursement. 退钱包 is a term of its own. The test is [[ -f x ]], the matrix [[1, 2]].
[The first window](decisions/0001-window.md) was superseded. `Refund.amount` is a decimal.

```markdown
[gone](gone.md) [[gone]] reimbursement 退钱 退款（Payback）
| Field | Type |
|---|---|
| amount | int |
```

    [indented](gone.md)

`[inline](gone.md)` <!-- [comment](gone.md) -->

## C++ & API v1.0

<a name="by-hand"></a>

## Options

| Field | Type |
|---|---|
| amount | string |
"""
CLEAN = {
    "guide.md": page(GUIDE, sources="[src/billing.py#Invoice#total]"),
    "logo.png": "",
    "目录/退款 流程.md": page(
        "# 退款流程\n\n## 第一步：申请\n\n## 备注\n\n## 备注\n\n"
        "## Options\n\n| Field | Type |\n|---|---|\n| amount | int |\n"
    ),
    "entities/refund.md": page(
        "# Refund\n\n## Fields\n\n| Field | Type |\n|---|---|\n| amount | decimal |\n", kind="entity"
    ),
    "entities/order.md": page(
        "# Order\n\n- amount: int\n- note: any text at all\n", kind="entity", updated=days_ago(30)
    ),
    "glossary/refund.md": page(
        "# Refund\n\nMoney returned for an order.\n",
        cn="退款",
        en="Refund",
        discouraged="[reimbursement, 退钱]",
    ),
    "术语表.md": page(
        "| 中文 | English | 定义 |\n|---|---|---|\n| 退款 | Refunds | 退还订单的款项 |\n| 退钱包 | Return wallet | 钱包 |\n"
    ),
    "decisions/0001-window.md": page(
        "# Refund window\n\n7 days.\n",
        id="adr-1",
        status="superseded",
        superseded_by="adr-2",
        updated="2020-01-01",
    ),
    "decisions/0002-window.md": page(
        "# Refund window\n\nRefunds close after 14 days, unlike [before](0001-window.md).\n", id="adr-2"
    ),
    "decisions/0003-again.md": page(
        "# Refund window\n\nTwo weeks, since 2026-03-01.\n\n## Context\n\nIt was 7 days.\n"
    ),
    "decisions/0004-search.md": page("# Search timeout\n\nThe timeout is 5 seconds.\n"),
    "decisions/0005-payment.md": page("# Payment timeout\n\nThe timeout is 30 seconds.\n"),
    "decisions/0006-发票.md": page("# 发票保存期限\n\n发票保存十年。\n"),
    "decisions/README.md": page("- [One](0001-window.md)\n"),
}
SOURCE = {"src/billing.py": "class Invoice:\n    def total(self):\n        return 1\n"}


def in_knowledge(files):
    return {f"docs/knowledge/{name}": text for name, text in files.items()}


def run(project, loop="daily", **options):
    return loops.run(subject.of_repository(project.repo), loop, **options)


def places(done):
    return [(each.check, each.path.removeprefix("docs/knowledge/"), each.line) for each in done.findings]
