"""The things that a program can do to a path that it is given."""

from ..values import UNKNOWN
from .model import Use


def read(use: Use, path: str) -> None:
    use.shell.read(path, use.name, use.tree)


def search(use: Use, path: str) -> None:
    use.shell.read(path, use.name, tree=True)


def listed(use: Use, path: str) -> None:
    use.shell.read(path, use.name, use.tree, names_only=True)


def write(use: Use, path: str) -> None:
    if path != "-":
        use.shell.write(path, use.name)


def replace(use: Use, path: str) -> None:
    """Puts a new file in its place, so a link is replaced and not followed."""
    use.shell.write(path, use.name, follow=False)


def fill(use: Use, folder: str) -> None:
    use.shell.write_below(folder, use.name)


def rewrite(use: Use, path: str) -> None:
    """What a formatter does: to a file, or to the files that it knows in a folder or under a glob."""
    path = path.removesuffix("...")
    if magic := [path.index(char) for char in "*{" if char in path]:
        fill(use, path[: min(magic)].rpartition("/")[0] or ".")
    elif use.shell.kind(path) == "folder":
        fill(use, path)
    elif UNKNOWN in path or use.shell.kind(path) != "missing" or "." in path or "/" in path:
        write(use, path)


def remove(use: Use, path: str) -> None:
    use.shell.remove(path, use.name, use.tree, if_there=use.has("-f", "--force"))


def remove_tree(use: Use, path: str) -> None:
    use.shell.remove(path, use.name, tree=True, if_there=True)


def make_folder(use: Use, path: str) -> None:
    use.shell.make_folder(path, use.name)


def change_mode(use: Use, path: str) -> None:
    use.shell.touch(path, use.name, use.tree, follow=not use.has("-h", "--no-dereference"))


def touch(use: Use, path: str) -> None:
    if use.shell.kind(path, follow=not use.has("-h", "--no-dereference")) != "missing":
        change_mode(use, path)
    elif not use.has("-c", "--no-create"):
        use.shell.write(path, use.name, "")


def input_then_output(use: Use) -> None:
    for role, path in zip((read, write), use.operands, strict=False):
        role(use, path)
