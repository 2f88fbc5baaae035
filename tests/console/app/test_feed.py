import queue

import pytest

from steward.console.app.feed import Feed
from support.console import decided


def test_nothing_piles_up_while_a_delivery_is_not_taken_and_nothing_is_lost(project):
    deliveries = queue.Queue()
    feed = Feed([project.repo], deliveries.put)
    feed.start()
    try:
        decided(project, "first")
        assert len(deliveries.get(timeout=20)) == 1
        decided(project, "second", "third")
        with pytest.raises(queue.Empty):
            deliveries.get(timeout=0.3)
        feed.taken()
        assert [entry.record["subject"] for entry in deliveries.get(timeout=20)] == ["second", "third"]
    finally:
        feed.stop()
