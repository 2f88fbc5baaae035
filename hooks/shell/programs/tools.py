"""Formatters, compilers and package managers. All are opaque, but some say which files they will write."""

from .arguments import names
from .model import Program, Role, Use, program
from .roles import fill, read, rewrite, write
from .wrappers import RUN_IN_ENVIRONMENT, RUN_PACKAGE

_COMMON_VALUES = "--config --exclude --extend-exclude --ignore-path --stdin-filename --stdin-filepath"
_RUFF_VALUES = (
    "--select --ignore --extend-select --line-length --target-version --output-format --fixable --cache-dir"
)
_CHANGING_SQL = names("create insert update delete drop alter .import .read")


def _formatter(valued: str = "", dry: str = "--check --diff", *, clusters: bool = True) -> Program:
    """It rewrites its operands unless told not to."""
    return program(rewrite, f"{_COMMON_VALUES} {valued}", nature="opaque", dry=dry, clusters=clusters)


def _fixer(switches: str, valued: str = "", dry: str = "", *, clusters: bool = True) -> Program:
    """It rewrites its operands only when told to."""
    valued = f"{_COMMON_VALUES} {valued}"
    return program(None, valued, nature="opaque", switches={switches: rewrite}, dry=dry, clusters=clusters)


def _tool(files: dict[str, Role] | None = None, *, clusters: bool = True, **subcommands: Program) -> Program:
    return program(nature="opaque", files=files, clusters=clusters, subcommands=subcommands)


def _output(use: Use, path: str) -> None:
    (fill if path.endswith("/") or use.shell.kind(path) == "folder" else write)(use, path)


def _database(use: Use) -> None:
    """sqlite3 writes its database if it is new, or if the statements say so."""
    path, *statements = use.operands or [":memory:"]
    words = (" ".join(statements) or use.input([])).lower().replace(";", " ").split()
    if path != ":memory:" and not _CHANGING_SQL.isdisjoint(words):
        write(use, path)


_ESLINT_VALUES = "-c --ext -f --format --rule --max-warnings --ignore-pattern --parser --plugin --fix-type"
_PRETTIER_VALUES = "--parser --plugin --tab-width --print-width --log-level --trailing-comma --end-of-line"
_BIOME = _fixer("--write --fix --apply --apply-unsafe", "--config-path")

TABLE: dict[str, Program] = {
    "black": _formatter("-l --line-length -t --target-version -c --code --include"),
    "isort": _formatter(
        "--profile -l --line-length -s --skip -p", "--check --check-only -c --diff --stdout -d"
    ),
    "ruff": _tool(
        format=_formatter(_RUFF_VALUES),
        check=_fixer("--fix --fix-only --add-noqa", _RUFF_VALUES, "--diff --no-fix"),
    ),
    "autopep8 autoflake yapf docformatter": _fixer(
        "-i --in-place", "--max-line-length --style --select --ignore"
    ),
    "pyupgrade mdformat rustfmt stylua yamlfmt": _formatter("--edition --wrap --config-path"),
    "prettier": _fixer("--write -w", _PRETTIER_VALUES),
    "eslint stylelint markdownlint markdownlint-cli2 oxlint standard": _fixer("--fix", _ESLINT_VALUES),
    "biome @biomejs/biome": _tool(format=_BIOME, check=_BIOME, lint=_BIOME),
    "gofmt goimports gofumpt golines": _fixer("-w", "-r -local -m", clusters=False),
    "shfmt": _fixer("-w --write", "-i -ln --indent", clusters=False),
    "clang-format": _fixer("-i", "-style --style", "--dry-run -n", clusters=False),
    "google-java-format": _fixer("-i --replace -r"),
    "ktlint": _fixer("-F --format"),
    "rubocop": _fixer("-a -A --autocorrect --autocorrect-all -x", "-c --only --except"),
    "codespell typos": _fixer("-w --write-changes", "-L -S"),
    "sqlfluff": _tool(fix=_formatter("-d --dialect"), format=_formatter("-d --dialect")),
    "terraform tofu": _tool(fmt=_formatter(dry="-check", clusters=False)),
    "dart deno taplo": _tool(fmt=_formatter(), format=_formatter("-l -o")),
    "buf": _tool(format=_fixer("-w --write")),
    "go": _tool(
        fmt=_formatter(dry="-n", clusters=False),
        build=_tool({"-o": _output}, clusters=False),
        test=_tool({"-o -coverprofile -cpuprofile -memprofile": write}, clusters=False),
    ),
    "gcc g++ cc c++ clang clang++ rustc pandoc": _tool({"-o --output": write}, clusters=False),
    "javac": _tool({"-d": fill}, clusters=False),
    "tsc": _tool({"--outDir": fill, "--outFile": write}, clusters=False),
    "pytest": _tool({"--junitxml --junit-xml": write}),
    "openssl": _tool({"-out -keyout": write, "-in -key -inkey": read}, clusters=False),
    "sqlite3": program(valued="-cmd -init -separator", nature="opaque", clusters=False, handler=_database),
    "uv poetry pipenv pdm hatch conda pixi": _tool(run=RUN_IN_ENVIRONMENT),
    "pipx": _tool(run=RUN_PACKAGE),
    "npm pnpm yarn bundle": _tool(exec=RUN_PACKAGE, dlx=RUN_PACKAGE),
    "gh glab": program(
        valued="-R --repo",
        nature="opaque",
        subcommands={
            "api issue search auth status browse label workflow": program(nature="acts"),
            "pr mr run repo": program(
                nature="opaque",
                subcommands={"view list diff checks status watch comment review": program(nature="acts")},
            ),
        },
    ),
}
