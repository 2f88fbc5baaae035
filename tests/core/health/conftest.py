import pytest

from support.wiki import CLEAN, SOURCE, in_knowledge


@pytest.fixture
def wiki(project):
    project.commit(in_knowledge(CLEAN) | SOURCE)
    return project
