import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steward.core import context, yamlio
from steward.core.errors import StewardError
from steward.core.knowledge import changes, entry, index, retrieval, routing, routing_map
from steward.core.knowledge.filenames import MAP_FILE
from support.knowledge import ENTRIES, FOLDER, leaks, page
from support.project import Project


@pytest.fixture
def shop(project):
    project.commit(ENTRIES)
    return project


def ids(project, query, **options):
    return [hit.id for hit in retrieval.search(project.repo, query, **options)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("库存", "库存 规则"),
        ("扣", "库存 规则"),
        ("存", "库存 规则"),
        ("redis", "库存 规则"),
        ("ＲＥＤＩＳ", "库存 规则"),
        ("下单的时候怎么处理库存？", "库存 规则"),
        ("service", "refund"),
        ("refundservice", "refund"),
        ("refund_service", "refund"),
        ("退款", "refund"),
        ("Refund window", "window"),
        ("when do refunds close?", "window"),
        ("货还有没有存着的？", "库存 规则"),
        ("onboa", "welcome"),
    ],
)
def test_the_best_entry_comes_first(shop, query, first):
    assert ids(shop, query)[0] == first


def test_an_alias_reaches_pages_in_the_other_language(shop):
    assert ids(shop, "退款") == ["refund", "window"]
    assert ids(shop, "退款", kind="decision") == ["window"]


@pytest.mark.parametrize("title", ["固件 (Firmware)", "Firmware（固件）", "固件 / Firmware", "固件 Firmware"])
def test_a_title_in_two_languages_does_so_too(project, title):
    project.write({f"{FOLDER}/term.md": page(title, kind="term"), f"{FOLDER}/waves.md": "Firmware goes out."})
    assert "waves" in ids(project, "固件怎么升级")


def test_keywords_do_not_match_by_single_characters(shop):
    assert ids(shop, "存货") == []


def test_a_term_comes_first_only_when_its_meaning_is_asked(shop):
    shop.write({f"{FOLDER}/term.md": page("Window", "A span of time.", kind="term")})
    assert ids(shop, "what does window mean")[0] == "term"
    assert ids(shop, "how many days is the window")[0] == "window"


def test_an_excerpt_stays_in_its_section_and_skips_lists_of_links(shop):
    body = "- Related: [Walrus](a.md), [b](b.md)\n\n## Diet\n\nA walrus eats clams.\n\n## Other\n\nNo."
    shop.write({f"{FOLDER}/zoo.md": page("Zoo", body)})
    assert retrieval.search(shop.repo, "walrus")[0].excerpt == "A walrus eats clams."


def test_an_excerpt_of_a_digested_page_is_not_its_origin(shop):
    shop.write(
        {f"{FOLDER}/zoo.md": page("Zoo", "It shuts at six.\n\n## Origin\n\n- 2027-01-08, `zoo/walrus`")}
    )
    assert retrieval.search(shop.repo, "walrus")[0].excerpt == "It shuts at six."


def test_a_hit_cites_its_lines_and_is_journalled(shop):
    [hit] = retrieval.search(shop.repo, "14 days")
    assert (hit.excerpt, hit.citation) == ("Refunds close after 14 days.", f"{FOLDER}/window.md:13")
    [record] = shop.journal("retrieval")
    assert (record["trace_id"], record["query"], record["hits"]) == (hit.trace_id, "14 days", 1)
    assert record["chunks"] == [{"id": "window", "path": f"{FOLDER}/window.md", "lines": [13, 13]}]


@settings(max_examples=60)
@given(query=st.text("\"'*^:-+(){}#,. \0\udc80aORNEAR退款_", min_size=1).filter(str.strip))
def test_a_query_is_never_syntax(shop, query):
    assert not leaks(retrieval.search(shop.repo, query), routing.advice(shop.repo, query))


def test_nothing_above_the_clearance_shows(shop):
    assert ids(shop, "Orchid 兰花 Zephyr 4417 Halcyon merger fraud") == []
    assert not leaks(retrieval.search(shop.repo, "refund"), routing.overview(shop.repo, 8000))
    assert routing.advice(shop.repo, "tell me about Orchid 兰花计划 and Halcyon") == ""
    assert not leaks(*(file.read_bytes() for file in (shop.repo.state / "knowledge").iterdir()))


@pytest.mark.parametrize(
    "link",
    [
        "[Orchid](plans/merger.md#price)",
        "[Orchid][plan]",
        "[[Orchid 兰花计划]]",
        "[[merger|Orchid]]",
        "[[Halcyon#Scores]]",
    ],
)
def test_a_link_to_a_hidden_entry_is_withheld(project, link):
    body = f"A walrus: {link}, [[Refund window]].\n\n[plan]: plans/merger.md 'Orchid'"
    project.write(ENTRIES | {f"{FOLDER}/zoo.md": page("Zoo", body)})
    assert retrieval.search(project.repo, "walrus")[0].excerpt == "A walrus: (withheld), [[Refund window]]."


@pytest.mark.parametrize("name", ["merger", "mergerr", f"{FOLDER}/plans/merger.md", "Halcyon"])
def test_a_hidden_entry_is_missing_in_the_same_words(shop, name):
    with pytest.raises(StewardError) as hidden:
        retrieval.get(shop.repo, name)
    shutil.rmtree(shop.root / FOLDER / "plans")
    with pytest.raises(StewardError) as missing:
        retrieval.get(shop.repo, name)
    assert str(hidden.value) == str(missing.value)


def test_the_clearance_is_the_context_files_at_each_call(shop):
    context.create(shop.repo, ["."])
    for clearance, expected in [("secret", 6), ("public", 1), ("confidential", 5), ("internal", 4)]:
        context.update(shop.repo, clearance=clearance)
        assert len(ids(shop, "refund cart 库存")) == expected


@pytest.mark.parametrize("name", ["window", "WINDOW", "window.md", f"{FOLDER}/window.md", "Refund window"])
def test_get_takes_an_id_a_path_or_a_title(shop, name):
    assert retrieval.get(shop.repo, name).content == ENTRIES[f"{FOLDER}/window.md"]


@pytest.mark.parametrize("watched", [True, False])
def test_the_index_follows_the_files(shop, monkeypatch, watched):
    if not watched:
        monkeypatch.setattr(changes.Changes, "_start", lambda self: False)
    folder = shop.root / FOLDER
    assert ids(shop, "walrus") == []
    shop.write({f"{FOLDER}/new/deep/a.md": "walrus"})
    assert ids(shop, "walrus") == ["new/deep/a"]
    shop.write({f"{FOLDER}/new/deep/a.md": "badger"})
    assert (ids(shop, "walrus"), ids(shop, "badger")) == ([], ["new/deep/a"])
    (folder / "new").rename(folder / "old")
    assert ids(shop, "badger") == ["old/deep/a"]
    shop.write({f"{FOLDER}/old/deep/a.md": page("A", "badger", classification="secret")})
    assert ids(shop, "badger") == []
    shutil.rmtree(shop.root / "docs")
    assert ids(shop, "refund") == []
    shop.git("checkout", ".")
    assert ids(shop, "refund") == ["refund", "window"]


def test_one_changed_page_is_the_only_one_read(shop, monkeypatch):
    ids(shop, "refund")
    opened, read = [], entry.read
    monkeypatch.setattr(entry, "read", lambda folder, name: opened.append(name) or read(folder, name))
    shop.write({f"{FOLDER}/welcome.md": "walrus"})
    assert ids(shop, "walrus") == ["welcome"]
    assert set(opened) == {"welcome.md"}


@pytest.mark.parametrize("damage", [b"", b"not a database" * 500, None], ids=["empty", "garbage", "gone"])
def test_a_damaged_index_mends_itself(shop, damage):
    shop.steward("knowledge", "search", "refund")
    [file] = (shop.repo.state / "knowledge").iterdir()
    file.unlink() if damage is None else file.write_bytes(damage)
    assert ids(shop, "cart") == ["welcome"]


def test_each_worktree_searches_its_own_entries(shop, tmp_path):
    ids(shop, "refund")
    shop.git("worktree", "add", "-q", tmp_path / "other")
    other = Project(tmp_path / "other")
    other.write({f"{FOLDER}/welcome.md": "walrus"})
    assert (ids(other, "walrus cart 14"), ids(shop, "walrus")) == (["welcome", "window"], [])


def test_a_link_is_a_page_only_if_it_leads_to_one(shop):
    shop.write({".env": "walrus=1", "notes.md": "badger"})
    os.symlink("../../.env", shop.root / FOLDER / "env.md")
    os.symlink("../../notes.md", shop.root / FOLDER / "notes.md")
    os.mkfifo(shop.root / FOLDER / "pipe.md")
    assert ids(shop, "walrus badger") == ["notes"]
    shop.write({"notes.md": "otter"})
    assert ids(shop, "otter") == ["notes"]


def test_the_routing_map_mends_itself_out_of_gits_sight(shop):
    path = shop.root / FOLDER / MAP_FILE
    retrieval.mend_maps(shop.repo)
    assert path.read_text("utf-8") == routing_map.render(entry.read_all(path.parent))
    assert not leaks(path.read_text("utf-8"))
    shop.commit({f"{FOLDER}/welcome.md": page("Tour", classification="secret")})
    retrieval.mend_maps(shop.repo)
    assert "welcome" not in path.read_text("utf-8")
    assert shop.git("status", "--porcelain") == ""


@given(
    title=st.text(st.characters(exclude_categories=["Cs"]), min_size=1)
    | st.sampled_from(["no", "1.0", "a: b"])
)
def test_any_title_survives_the_routing_map(title):
    listed = entry.Entry("a.md", "")
    listed.title = title
    assert yamlio.parse(routing_map.render([listed]), "map")["entries"][0]["title"] == title


def test_few_indexes_stay_open(tmp_path):
    for number in range(10):
        ids(Project.create(tmp_path / str(number), {f"{FOLDER}/a.md": "a"}), "a")
    assert len(index._open) == 8
