"""The merge gate: a branch that changes an asset needs a true, finished, approved and tested manifest."""

from collections.abc import Sequence

from .. import text, yamlio
from ..errors import StewardError
from ..repo import CONFIG_FILE, Repo
from ..runs import checks, commands
from ..runs import tree as trees
from ..runs.ledger import Ledger
from ..runs.model import Run, Severity
from ..runs.tree import Tree
from ..yamlio import Location
from . import admission, gate_reviews, naming, owners, parties, risks
from . import manifest as manifests
from .admission import Admissions, Found
from .changes import NOT_ANALYSED
from .comparison import Comparison, base_name
from .proposal import Proposal

PRODUCER = "steward-gate"
_REDRAFT = "Run `steward manifest draft`, which keeps what you wrote."
# Finding a field's line parses the manifest again, so only this many findings of a kind get one.
_MOST_LOCATED = 20


def run(repo: Repo, base: str | None = None, branch: str | None = None) -> Run:
    """Check the worktree as it is now, and store the run."""
    tree = trees.of_worktree(repo, base_name(repo, base))
    tree.branch = naming.checked(repo.root, branch) if branch else tree.branch
    return run_on(tree)


def run_on(tree: Tree) -> Run:
    ledger = Ledger(tree.scope)
    checks.apply(tree, {"manifest": check}, ledger)
    approvals = [each.summary for each in ledger.evidence if each.kind == "review"]
    return checks.conclude(tree, PRODUCER, ledger, inputs=approvals)


def check(tree: Tree, ledger: Ledger) -> None:
    """The whole gate as one check. CODEOWNERS and the config are the base's."""
    if not tree.base:
        raise StewardError("There is no base to compare with.", "Fetch the base branch, or give --base.")
    with Comparison(
        tree.root, tree.base, tree.head, in_worktree=True, base_ref=tree.base_ref or ""
    ) as comparison:
        tree.branch = tree.branch or naming.of_detached(comparison)
        _Gate(tree, ledger, Proposal(tree.repo, tree.branch or "HEAD", comparison, tree.config)).check()


class _Gate:
    def __init__(self, tree: Tree, ledger: Ledger, proposal: Proposal) -> None:
        self.tree = tree
        self.ledger = ledger
        self.proposal = proposal
        self.comparison = comparison = proposal.comparison
        changed = sorted(proposal.assets.kinds)
        summary = (
            f"Changed assets: {text.listed(changed, 5)}." if changed else "No API or database asset changed."
        )
        self.diff = ledger.observe("diff", f"{comparison.base_ref} ({comparison.merge_base[:7]})", summary)
        ledger.data["assets"] = changed

    def check(self) -> None:
        if not self.proposal.assets.kinds:
            if self.tree.head == self.tree.base and not self.tree.uncommitted:
                self.ledger.limit(
                    f"HEAD is {self.comparison.base_ref} itself, so there was nothing to compare."
                )
            return
        self._own_rules()
        if self._manifest_is_valid():
            self._finished()
            self._assets()
            self._risks()
            self._approvers()
            gate_reviews.review_file(self.proposal, self.ledger)
            gate_reviews.approvals(self.proposal, self.tree, self.ledger)
            self._tests()

    def _find(
        self, message: str, hint: str, at: Location | None = None, severity: Severity = "blocking"
    ) -> None:
        """A finding about the manifest, or with `at` about one of its fields."""
        line = yamlio.line_of(self.proposal.text or "", at) if at else None
        self.ledger.find(severity, message, [self.diff], hint=hint, path=self.proposal.path, line=line)

    def _own_rules(self) -> None:
        for path in (*owners.SEARCH_ORDER["github"], CONFIG_FILE):
            if path in self.comparison.changed:
                message = f"This branch edits {path}, which does not count: the gate reads {self.comparison.base_ref}'s."
                self.ledger.find("warning", message, [self.diff], path=path)

    def _manifest_is_valid(self) -> bool:
        proposal = self.proposal
        try:
            if proposal.text is not None:
                return bool(proposal.manifest)
        except StewardError as error:
            hint = error.hint or "`steward manifest schema` prints the format."
            self.ledger.find(
                "blocking", f"The manifest is not valid: {error.message}", [self.diff], hint=hint
            )
            return False
        hint = (
            "Run `steward manifest draft`."
            if self.tree.branch
            else "HEAD is detached: name its branch with --branch."
        )
        if self.tree.branch and (others := naming.brought(self.comparison)):
            hint += f" If this is {others[0]} under another name, give --branch {others[0]}."
        self._find(
            f"There is no manifest, and the branch changes {text.listed(sorted(proposal.assets.kinds), 5)}.",
            hint,
        )
        return False

    def _finished(self) -> None:
        fields = list(manifests.unfinished(self.proposal.manifest))
        for at in fields[:_MOST_LOCATED]:
            self._find(f"{_field(at)} is still a TODO.", "Write what only a person knows.", at)
        if more := fields[_MOST_LOCATED:]:
            self._find(f"{len(more)} more fields are still a TODO, from {_field(more[0])} on.", "", more[0])

    def _assets(self) -> None:
        found = self.proposal.assets
        listed = {(asset.type, asset.path) for asset in self.proposal.manifest.changed_assets}
        moved = set(found.renamed_from.values())
        for asset in found.listed():
            if (asset.type, asset.path) not in listed and asset.path not in moved:
                self._find(f"changed_assets leaves out the {asset.type} asset {asset.path}.", _REDRAFT)

    def _risks(self) -> None:
        manifest = self.proposal.manifest
        found = risks.analyse(self.comparison, self.proposal.assets, self.proposal.settings)
        self._admitted("compatibility_risks", manifest.compatibility_risks, found.changes)
        self._admitted("migration_risks", manifest.migration_risks, found.hazards)
        for one in (*found.changes, *found.hazards):
            if one.rule == NOT_ANALYSED:
                self.ledger.limit(f"Left to the reviewers: {one.description}")

    def _admitted(self, section: str, written: Sequence[manifests.Risk], found: Sequence[Found]) -> None:
        admissions = Admissions(written, found)
        for one in found:
            if not admission.is_grave(one) and one.type not in ("lock", "data"):
                continue
            severity = "blocking" if admission.is_grave(one) else "warning"
            if (entry := admissions.entry_for(one)) is None:
                self._find(
                    f"{section} does not admit this {one.type} risk: {one.description}",
                    _REDRAFT,
                    None,
                    severity,
                )
            elif admission.plays_down(entry, one):
                self._find(
                    f"{section} plays down a {one.type} risk as {entry.type}: {one.description}", _REDRAFT
                )

    def _approvers(self) -> None:
        named = set(map(owners.owner_key, self.proposal.manifest.required_approvers))
        source = f"{self.proposal.codeowners.path} on {self.comparison.base_ref}"
        if left_out := [
            name
            for name in parties.required_owners(self.proposal.requirements)
            if owners.owner_key(name) not in named
        ]:
            self._find(
                f"required_approvers leaves out {', '.join(left_out)}, whom {source} names.",
                _REDRAFT,
                ("required_approvers",),
            )
        for line in self.proposal.codeowners.invalid_lines:
            message = f"GitHub skips this line of {source}, and so does the gate: {line}"
            self.ledger.find(
                "warning",
                message,
                [self.diff],
                hint="Write a pattern, then @owners with only spaces between.",
            )
        if not named and not self.proposal.requirements:
            self.ledger.limit(
                f"No CODEOWNERS on {self.comparison.base_ref} covers these assets, so nobody must approve."
            )

    def _tests(self) -> None:
        named = self.proposal.manifest.required_tests
        types = self.proposal.assets.types()
        required = {
            name: kind for kind in types for name in self.proposal.settings.required_tests.get(kind, ())
        }
        for name, kind in required.items():
            if name not in named:
                message = (
                    f"required_tests leaves out {name}, which the base's config requires for {kind} assets."
                )
                self._find(message, _REDRAFT, ("required_tests",))
        for name in dict.fromkeys([*named, *required]):
            commands.run_test(self.tree, self.ledger, name)


def _field(at: Location) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in at).lstrip(".")
