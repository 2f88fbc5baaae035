"""What steward needs of a forge. It can read, and write comments; nothing here merges, closes or assigns."""

from abc import ABC, abstractmethod
from datetime import datetime
from typing import Literal

from msgspec import Struct

from ... import clock
from ..model import UNKNOWN
from ..remote import Remote
from .http import Api

BuildState = Literal["success", "failure", "pending", "skipped"]
PullState = Literal["open", "closed", "merged"]


class Pull(Struct, frozen=True, kw_only=True):
    number: int
    title: str
    author: str
    state: PullState
    draft: bool
    head: str
    branch: str
    base_branch: str
    labels: list[str]
    created_at: str
    updated_at: str
    url: str


class Review(Struct, frozen=True):
    """One reviewer's standing verdict."""

    user: str
    approved: bool  # otherwise changes were requested
    current: bool  # given for the present head
    time: str


class Build(Struct, frozen=True):
    name: str
    state: BuildState
    commit: str
    time: str


class Comment(Struct, frozen=True):
    id: int
    author: str
    body: str
    url: str


class Forge(ABC):
    name: str
    head_ref: str  # where git finds a pull request's head, with {} for its number

    def __init__(self, api: Api, remote: Remote, project: str) -> None:
        self.api = api
        self.remote = remote
        self.project = project

    @property
    def source(self) -> str:
        return f"{self.name}_api"

    @abstractmethod
    def pull(self, number: int) -> Pull: ...

    @abstractmethod
    def open_pulls(self) -> list[Pull]: ...

    @abstractmethod
    def reviews(self, pull: Pull) -> list[Review]: ...

    @abstractmethod
    def builds(self, pull: Pull) -> list[Build]:
        """The latest result of each CI job but the one that this process runs in."""

    @abstractmethod
    def comments(self, number: int) -> list[Comment]: ...

    @abstractmethod
    def post_comment(self, number: int, body: str) -> Comment: ...

    @abstractmethod
    def delete_comment(self, number: int, comment: Comment) -> None: ...

    @abstractmethod
    def own_name(self) -> str:
        """The user that the token belongs to."""


def time_of(moment: datetime | None) -> str:
    return clock.stamp(moment.timestamp()) if moment and moment.year > 1970 else UNKNOWN
