"""The CI jobs, as parts of an install."""

from ...core.impact import ci
from ...core.repo import Repo
from .parts import Part, WholeFile


class GitlabInclude(Part):
    def added(self, text: str) -> str:
        return ci.with_include(text, ci.JOB_FILES["gitlab"])

    def removed(self, text: str) -> str:
        return ci.without_include(text, ci.JOB_FILES["gitlab"]) if ci.JOB_FILES["gitlab"] in text else text


def parts_to_add(repo: Repo, forge: str, base_branch: str | None) -> list[Part]:
    jobs = WholeFile(repo.main / ci.JOB_FILES[forge], ci.jobs(repo.main, forge, base_branch))
    return [jobs, GitlabInclude(repo.main / ci.GITLAB_MAIN)] if forge == "gitlab" else [jobs]


def parts_to_remove(repo: Repo) -> list[Part]:
    jobs = [WholeFile(repo.main / name, "") for name in ci.JOB_FILES.values()]
    return [GitlabInclude(repo.main / ci.GITLAB_MAIN), *jobs]
