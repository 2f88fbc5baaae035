"""Generates commands, runs them with bash in a scratch folder, and compares what changed with the prediction."""

import os
import random
import subprocess

import pytest

from steward.hooks.shell.analyser import analyse

FOLDERS = ["a", "a/b", "c"]
FILES = ["top.txt", "a/x.txt", "a/y.log", "a/b/x.txt", "c/z.txt", "c/two words.txt"]
LINKS = {"a/to_c": "../c", "c/to_x": "../a/x.txt"}
SEEDS = int(os.environ.get("PROPERTY_SEEDS", "6"))


class Generator:
    """Every path stays in the scratch folder: none has `..`, and links point inside."""

    def __init__(self, seed, root):
        self.pick, self.root = random.Random(seed).choice, root

    def folder(self):
        return self.pick([*FOLDERS, "a/to_c", "new", "b", "."])

    def file(self):
        folder, name = self.folder(), self.pick(["x.txt", "y.log", "z.txt", "n.txt", "to_x"])
        path = f"{folder}/{name}"
        spellings = [
            path,
            f"'{path}'",
            f'"$PWD"/{path}',
            f"$(echo {path})",
            f"$D/{name}",
            '"$F"',
            '"${F%.*}.bak"',
        ]
        return self.pick(
            [*spellings, f"{self.root}/{path}", f'"$(dirname {path})/m.txt"', f"${{U:-{folder}}}/{name}"]
        )

    def files(self):
        folder = self.folder()
        return self.pick(
            [self.file(), f"{folder}/*.txt", f"{folder}/{{x,n}}.txt", "*/?.*", f"{self.file()} {self.file()}"]
        )

    def simple(self):
        f, fs, d = self.file, self.files, self.folder
        return self.pick(
            [
                lambda: f"echo hi {self.pick(['>', '>>', '&>', '>|'])} {f()}",
                lambda: f"echo hi | tee -a {fs()}",
                lambda: f"touch {fs()}",
                lambda: f"rm -f {fs()}",
                lambda: f"rm -rf {self.pick([*FOLDERS, 'a/to_c', 'new'])}",
                lambda: f"mkdir -p {d()}/new",
                lambda: f"cp {f()} {self.pick([f(), d()])}",
                lambda: f"cp -r {self.pick(['c', 'a/b'])} {self.pick(['new', 'a', 'b'])}",
                lambda: f"mv {f()} {self.pick([f(), d()])}",
                lambda: f"ln -sfn {self.root}/{self.pick(FOLDERS)} {self.pick(['new', 'b'])}",
                lambda: f"sed -i s/a/b/ {fs()}",
                lambda: f"chmod u+x {fs()}",
                lambda: f"cd {d()}",
                lambda: f"D={d()}",
                lambda: f"F={d()}/x.txt",
                lambda: (
                    f"find {d()} -name '*.txt' {self.pick(['-delete', '-exec touch {} +', '-print0 | xargs -0 rm -f'])}"
                ),
                lambda: f"cat > {f()} <<< 'rm top.txt'",
                lambda: f"echo 'touch top.txt > a/x.txt' {fs()}",
            ]
        )()

    def command(self, depth=2):
        if not depth:
            return self.simple()

        def inner():
            return self.command(depth - 1)

        return self.pick(
            [
                self.simple,
                lambda: f"{inner()}; {inner()}",
                lambda: f"{inner()}\n{inner()}",
                lambda: f"{inner()} {self.pick(['&&', '||'])} {inner()}",
                lambda: f"( {inner()} )",
                lambda: (
                    f"if [ {self.pick(['-f', '-d', '! -e'])} {self.file()} ]; then {inner()}; else {inner()}; fi"
                ),
                lambda: f"for F in {self.files()}; do {inner()}; done",
                lambda: f"f{depth}() {{ local D=$1; {inner()}; }}; f{depth} {self.folder()}",
                lambda: f"echo $( {inner()} )",
            ]
        )()


def build(root):
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("a\n")
        os.utime(root / name, (1e9, 1e9))
    for name, target in LINKS.items():
        (root / name).symlink_to(target)


def snapshot(root):
    paths = [os.path.join(top, name) for top, folders, files in os.walk(root) for name in folders + files]
    facts = {path: os.lstat(path) for path in paths}
    return {
        p: (s.st_mode, 0 if os.path.isdir(p) and not os.path.islink(p) else s.st_mtime_ns)
        for p, s in facts.items()
    }


def covers(write, path):
    below = write.tree and path.startswith(write.path.removesuffix("/*") + "/")
    return path == write.path or below or (write.change == "mkdir" and write.path.startswith(path + "/"))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_whatever_a_command_changes_was_predicted(tmp_path, seed):
    missed, changing, exact = [], 0, 0
    for number in range(60):
        root = tmp_path.resolve() / str(number) / "root"
        build(root)
        generator = Generator(seed * 1000 + number, root)
        command = f"D=a F=a/x.txt; {generator.command()}; {generator.command(1)}"
        before, effects = snapshot(root), analyse(command, str(root))
        done = subprocess.run(
            ["bash", "-c", command], cwd=root, capture_output=True, stdin=subprocess.DEVNULL
        )
        after = snapshot(root)
        changed = {path for path in before | after if before.get(path) != after.get(path)}
        assert not effects.error, command
        if unforeseen := [
            path for path in changed if not any(covers(write, path) for write in effects.writes)
        ]:
            missed += [] if effects.unresolved else [(command, unforeseen)]
        # A command that fails half way does less than it set out to.
        if changed and not done.stderr:
            changing += 1
            exact += all(any(covers(write, path) for path in changed) for write in effects.writes)
    assert missed == []
    assert exact >= changing * 0.6 > 0
