"""Reviews of the agents' branches. With no forge to post on, a comment waits as a blocked run."""

from .stage import Stage
lazy from ...core.runs import review


def play(stage: Stage) -> None:
    review.local(stage.actor("docs").repo)
    review.local(stage.actor("billing").repo, options=review.Options(publish=True))
