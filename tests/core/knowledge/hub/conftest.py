import pytest

from support.hub import Hub


@pytest.fixture
def hub(tmp_path):
    return Hub.found(tmp_path)


@pytest.fixture
def billing(hub):
    return hub.joined_by("billing")


@pytest.fixture
def order(hub):
    return hub.joined_by("order")
