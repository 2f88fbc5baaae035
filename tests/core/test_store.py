import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from steward.core import memos, store
from steward.core.errors import StewardError


def test_a_connection_is_closed_when_its_thread_ends(project):
    with ThreadPoolExecutor(1) as pool:
        connection = pool.submit(store.connect, project.repo).result()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.execute("SELECT 1")


def test_an_exception_undoes_the_outermost_transaction(project):
    with pytest.raises(StewardError), store.transaction(project.repo):
        memos.put(project.repo, "topic", "key", 1)
        raise StewardError("No.")
    assert memos.get(project.repo, "topic", "key") is None
