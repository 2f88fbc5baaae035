"""Where a manifest stands with its owners, given the signatures that can be believed."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from .owners import Requirement, owner_key
from .settings import ManifestSettings
from .signatures import Content, Signature
lazy from ..runs.tree import Approval

ON_FORGE = "on the forge"


class Need(Struct):
    """One line of CODEOWNERS, or one approver whom the manifest adds."""

    owners: list[str]
    count: int
    signed: list[str]  # by whom
    voided: list[str]  # owners who approved something that has changed since

    @property
    def met(self) -> bool:
        return len(self.signed) >= self.count

    @property
    def who(self) -> str:
        if self.count == 1:
            return " or ".join(self.owners)
        return f"{self.count} of {', '.join(self.owners)}"


class Standing(Struct):
    needs: list[Need]
    approvals: list[Signature]  # that hold now
    rejections: list[Signature]  # that stand
    outsiders: list[Signature]  # given by someone who may not sign for that owner

    @property
    def missing(self) -> list[Need]:
        return [need for need in self.needs if not need.met]


def members_of(owner: str, settings: ManifestSettings) -> list[str] | None:
    return next(
        (names for name, names in settings.members.items() if owner_key(name) == owner_key(owner)), None
    )


def may_sign(identity: str, owner: str, settings: ManifestSettings) -> bool:
    """`identity` is `Name <email>`, or a login on the forge."""
    members = members_of(owner, settings)
    name, _, email = identity.removesuffix(">").partition(" <")
    return members is None or not {*map(owner_key, (identity, name, email))}.isdisjoint(
        map(owner_key, members)
    )


def judge(
    requirements: Sequence[Requirement],
    named: Sequence[str],
    signatures: Iterable[Signature],
    now: Content,
    settings: ManifestSettings,
    forge: Sequence[Approval] = (),
) -> Standing:
    """`named` are the manifest's approvers. One whom no line of CODEOWNERS offers must approve too."""
    lines = [need for need in requirements if not need.optional]
    offered = {owner_key(name) for need in lines for name in need.owners}
    lines += [Requirement((name.lstrip("@"),)) for name in named if owner_key(name) not in offered]
    everyone = dict.fromkeys(name for line in lines for name in line.owners)

    standing = Standing([], [], [], [])
    latest: dict[tuple[str, str], Signature] = {}
    voided = set()
    for one in sorted([*signatures, *_from_forge(forge, everyone, now, settings)], key=lambda one: one.time):
        owner = owner_key(one.owner)
        if not may_sign(one.by, one.owner, settings):
            standing.outsiders.append(one)
        elif not now.has_assets_of(one):
            if one.verdict == "approved":
                voided.add(owner)
        else:
            # A rejection takes back the owner's approvals, and an approval the owner's rejection.
            latest = {
                key: old for key, old in latest.items() if key[0] != owner or old.verdict == one.verdict
            }
            if one.verdict == "rejected" or one.digest == now.digest(one.assets):
                latest[owner, _person(one)] = one
            else:
                voided.add(owner)
    standing.approvals = [one for one in latest.values() if one.verdict == "approved"]
    standing.rejections = [one for one in latest.values() if one.verdict == "rejected"]
    for owners, count in dict.fromkeys((line.owners, line.count) for line in lines):
        signed = _signers(owners, standing.approvals, settings)
        standing.needs.append(
            Need(list(owners), count, signed, [name for name in owners if owner_key(name) in voided])
        )
    return standing


def _person(signature: Signature) -> str:
    return owner_key(signature.by.removesuffix(">").rpartition("<")[2])


def _signers(owners: Sequence[str], approvals: list[Signature], settings: ManifestSettings) -> list[str]:
    signers = {}
    for owner in owners:
        given = [one for one in approvals if owner_key(one.owner) == owner_key(owner)]
        # A login cannot be matched to a git identity, so one person might be in both.
        sources = ([one for one in given if (one.note == ON_FORGE) == on_forge] for on_forge in (False, True))
        # Where members are listed it is known who is who, and one person counts once for all their teams.
        group = "" if members_of(owner, settings) is not None else owner
        signers |= {(group, _person(one)): one.by for one in max(sources, key=len)}
    return list(signers.values())


def _from_forge(
    reviews: Sequence[Approval], owners: Iterable[str], now: Content, settings: ManifestSettings
) -> list[Signature]:
    return [
        now.signed(
            now.assets, owner, "approved" if one.approved else "rejected", one.user, one.time, ON_FORGE
        )
        for owner in owners
        for one in reviews
        if owner_key(one.user) in map(owner_key, members_of(owner, settings) or [owner])
    ]
