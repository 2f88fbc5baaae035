"""Approving and rejecting a manifest, and putting the review file on its branch."""

import os
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct

from .. import context, documents, git, locks, memos, sessions, store
from ..errors import RevisionConflict, StewardError
from ..journal.writer import record
from ..masking import mask
from ..releases import notices
from ..repo import Repo
from . import layout, manifest, places, proposal, signatures, standing
from .owners import owner_key
from .places import Place
from .proposal import Proposal
from .signatures import Signature, Verdict


class Signed(Struct):
    branch: str
    signature: Signature
    commit: str | None  # None while the file waits
    waits_for: str  # the worktree of the agent that has the branch checked out
    pushed: bool
    missing: list[str]  # approvals still needed
    unfinished: bool  # the manifest still has a TODO

    @property
    def message(self) -> str:
        done = f"{self.signature.verdict.capitalize()} {self.branch} as {self.signature.owner}."
        if self.unfinished and self.signature.verdict == "approved":
            done += " It still has a TODO, and filling that in will void the approval."
        if self.waits_for:
            return f"{done} An agent has it checked out, so the review file is committed at `steward agent finish`."
        return f"{done} The review file is {'committed and pushed' if self.pushed else 'committed'}."


def sign(
    repo: Repo,
    branch: str | None,
    owner: str,
    verdict: Verdict,
    note: str = "",
    *,
    push: bool = False,
    base: str | None = None,
    seen: str | None = None,
) -> Signed:
    """Approve or reject as `owner`. `seen` is the digest of what the person read, which must not have changed."""
    if verdict == "rejected" and not note.strip():
        raise StewardError("A rejection needs a note.", "Say what the author should change.")
    with _locked(repo):
        place = places.locate(repo, branch)
        agent = place.worktree if place.worktree and _has_agent(place.worktree) else None
        with proposal.opened(repo, place, base) as proposed:
            identity = git.identity(repo.root)
            owner = _checked_owner(proposed, owner, identity)
            if seen not in (None, proposed.digest):
                raise RevisionConflict(f"{place.branch} has changed since you read it.", "Read it again.")
            signature = proposed.signed(owner, verdict, identity, mask(note.strip()))
            commit = None if agent else _commit(repo, place, proposed.believed() | {signature})
            _keep(proposed, signature)
            missing = [need.who for need in proposed.standing().missing]
            unfinished = any(manifest.unfinished(proposed.manifest))
        _tell_agent(repo, place, signature)
        if push and commit:
            commit = _push(repo, place, commit, base)
    waits_for = str(agent.root) if agent else ""
    return Signed(place.branch, signature, commit, waits_for, bool(push and commit), missing, unfinished)


def commit_waiting(repo: Repo) -> str | None:
    """Commit the reviews that were given while an agent had this worktree's branch checked out."""
    branch = repo.branch()
    if not branch or not signatures.stored(repo, branch):
        return None
    with _locked(repo):
        return _commit_waiting(repo, places.locate(repo, branch))


def push(repo: Repo, branch: str, base: str | None = None) -> None:
    """Send a branch whose review was committed earlier."""
    place = places.locate(repo, branch)
    if place.worktree and _has_agent(place.worktree):
        raise StewardError(
            f"An agent has {branch} checked out.", "Its review goes with it after `steward agent finish`."
        )
    with _locked(repo):
        _push(repo, place, _commit_waiting(repo, place) or place.head, base)


def possible_owners(proposed: Proposal) -> list[str]:
    names = [
        *proposed.manifest.required_approvers,
        *(name for need in proposed.requirements for name in need.owners),
    ]
    return list({owner_key(name): name.lstrip("@") for name in names}.values())


def _checked_owner(proposed: Proposal, owner: str, identity: str) -> str:
    known = {owner_key(name): name for name in possible_owners(proposed)}
    if not owner_key(owner) or (known and owner_key(owner) not in known):
        hint = documents.suggestion(owner, list(known.values())) if known else "Name one with --as."
        raise StewardError(f"{owner!r} is not an approver of {proposed.branch}.", hint)
    if not standing.may_sign(identity, owner, proposed.settings):
        members = ", ".join(standing.members_of(owner, proposed.settings) or ["nobody"])
        raise StewardError(
            f"{identity} is not a member of {owner}.", f"The base's config lets these sign: {members}."
        )
    return known.get(owner_key(owner), owner.strip().lstrip("@"))


def _keep(proposed: Proposal, signature: Signature) -> None:
    repo, branch = proposed.repo, proposed.branch
    with store.transaction(repo):
        signatures.remember(repo, branch, signature)
        record(
            repo,
            "manifest",
            status=signature.verdict,
            branch=branch,
            subject=proposed.path,
            owner=signature.owner,
            by=signature.by,
            note=signature.note,
        )


def _has_agent(worktree: Repo) -> bool:
    # The main checkout has a context file whether or not an agent works there.
    if worktree.root != worktree.main and os.path.lexists(context.path_of(worktree)):
        return True
    return any(session.worktree == str(worktree.root) for session in sessions.live(worktree))


def _tell_agent(repo: Repo, place: Place, signature: Signature) -> None:
    topic = f"manifest {place.branch} {owner_key(signature.owner)}"
    notices.withdraw(repo, topic)
    if signature.verdict == "rejected" and place.worktree:
        memos.put(repo, signatures.REJECTION_TOLD, signature.key, True)
        notices.post(
            repo, place.worktree.root, signatures.rejection_notice(place.branch, signature), request=topic
        )


def _locked(repo: Repo) -> AbstractContextManager[None]:
    return locks.locked(repo.ensure_state() / "manifest-review.lock", 120)


def _commit_waiting(repo: Repo, place: Place) -> str | None:
    with proposal.opened(repo, place) as proposed:
        believed = proposed.believed()
        waiting = proposed.text is not None and not believed <= proposed.committed
    return _commit(repo, place, believed) if waiting else None


def _commit(repo: Repo, place: Place, reviews: set[Signature]) -> str:
    text, last = signatures.render(reviews), max(reviews, key=lambda one: one.time)
    message = f"Review of {place.branch}: {last.verdict} by {last.owner}\n\n{signatures.SEAL}: {signatures.seal(text)}\n"
    return commit_file(repo, place, layout.review_path(place.branch), text, message)


def commit_file(repo: Repo, place: Place, path: str, text: str, message: str) -> str:
    """Commit one file alone, through an index of its own, so that nobody's staged work is touched."""
    root = (place.worktree or repo).root
    blob = git.run(root, "hash-object", "-w", "--stdin", stdin=text.encode())
    stage = ("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    with tempfile.TemporaryDirectory(prefix="steward-review-") as scratch:
        own_index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.run(root, "read-tree", place.head, env=own_index)
        git.run(root, *stage, env=own_index)
        tree = git.run(root, "write-tree", env=own_index)
    signing = ["--gpg-sign"] if git.ask(root, "config", "--bool", "commit.gpgSign") == "true" else []
    commit = git.run(root, "commit-tree", *signing, tree, "-p", place.head, stdin=message.encode())
    if place.worktree:
        git.run(root, *stage)  # First, since it fails while another git command holds the index.
        git.run(root, "checkout-index", "--force", "--index", "--", path)  # which never writes through a link
    _move_branch(repo, place, commit)
    return commit


def _move_branch(repo: Repo, place: Place, commit: str) -> None:
    ref = f"refs/heads/{place.branch}"
    expected = place.head
    if place.remote:
        expected = git.commit_of(repo.root, ref) or ""
        if expected and places.locate(repo, place.branch) != place:
            hint = f"Review it as `{place.branch}`, after bringing it up to date."
            raise StewardError(f"The local branch {place.branch} differs from {place.remote}'s.", hint)
    git.run(repo.root, "update-ref", "-m", "steward: review", ref, commit, expected)
    if place.remote or memos.get(repo, places.REVIEW_TIP, place.branch) == expected:
        memos.put(repo, places.REVIEW_TIP, place.branch, commit)


def _push(repo: Repo, place: Place, commit: str, base: str | None) -> str:
    """If another owner has pushed meanwhile, put the reviews on top. Each still holds only for its digest."""
    remote = place.remote or git.ask(repo.root, "config", f"branch.{place.branch}.remote") or "origin"
    target = f"refs/heads/{place.branch}"
    try:
        if git.call(repo.root, "push", "--quiet", remote, f"{commit}:{target}", timeout=120).returncode:
            tracking = f"refs/remotes/{remote}/{place.branch}"
            git.run(repo.root, "fetch", "--quiet", remote, f"+{target}:{tracking}", timeout=120)
            if (moved := places.locate(repo, place.branch)).remote:
                with proposal.opened(repo, moved, base) as proposed:
                    commit = _commit(repo, moved, proposed.believed())
            git.run(repo.root, "push", "--quiet", remote, f"{commit}:{target}", timeout=120)
    except git.GitError as error:
        problem = f"The review is committed here, but was not pushed. {error.message}"
        raise StewardError(problem, f"Bring {place.branch} up to date with {remote}, and push it.") from error
    return commit
