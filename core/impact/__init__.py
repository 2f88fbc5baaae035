"""Impact Manifests: what a branch does to APIs and databases, who approved it, and the merge gate."""
