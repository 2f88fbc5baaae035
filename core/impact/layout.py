"""Where manifests and reviews lie in a repository."""

FOLDER = "docs/impact"
ARCHIVE = f"{FOLDER}/archive"
_REVIEW = ".review.yaml"


def manifest_path(branch: str) -> str:
    return f"{FOLDER}/{branch}.yaml"


def review_path(branch: str) -> str:
    return f"{FOLDER}/{branch}{_REVIEW}"


def is_review(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and path.endswith(_REVIEW)


def branch_of(path: str) -> str | None:
    """The branch whose manifest this is. An archived one's is `archive/<branch>`."""
    if path.startswith(f"{FOLDER}/") and path.endswith(".yaml") and not is_review(path):
        return path[len(FOLDER) + 1 : -len(".yaml")]
    return None


def is_archived(path: str) -> bool:
    return path.startswith(f"{ARCHIVE}/")
