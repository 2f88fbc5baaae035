"""The checks that start no process, for the console's alarm and the `hook_load` metric."""

import os
from collections.abc import Callable

from msgspec import structs

from ...core.errors import StewardError
from ...core.repo import LAUNCHER_FILE, Repo, for_user
from ..install.hosts import HOSTS, Host
from . import activity, basics, declared, switches, trust
from .finding import Finding, Findings, fail, warn
from .site import Site

SITE_CHECKS = (basics.check_config, basics.check_launcher, basics.check_python)
SETTINGS_CHECKS = (declared.check, switches.check)
MACHINE_CHECKS = (trust.check, activity.check)


def is_installed(repo: Repo) -> bool:
    """Whether init has been run here. The install may still be broken."""
    return (repo.main / LAUNCHER_FILE).exists() or bool(Site(repo).hosts())


def alarms(repo: Repo) -> list[str]:
    """What stops the hooks from guarding, each with how to mend it. Nothing before init."""
    if not is_installed(repo):
        return []
    site = Site(repo)
    found = [
        *run(site, (*SITE_CHECKS, check_hosts)),
        *run_per_host(site, (*SETTINGS_CHECKS, *MACHINE_CHECKS)),
    ]
    return [f"{each.message} {each.mend}" for each in found if each.status == "fail"]


def hook_load(repo: Repo) -> tuple[int, int]:
    """How many of the project's declared hooks parse and name a command that exists, and how many there are."""
    site = Site(repo, user=repo == for_user())
    working = total = 0
    for host in HOSTS.values():
        path = site.hook_files(host)[0]
        try:
            found = [entry for entry in declared.entries_in(path, host) if entry.command]
        except StewardError:
            total += len(host.events)
            continue
        total += len(found)
        working += sum(declared.missing_program(site, entry) is None for entry in found)
        if host.shape == "plugin" and os.path.exists(path):
            whole = all(each.status == "ok" for each in declared.check(site, host))
            total += len(host.events)
            working += len(host.events) * (whole and (repo.main / LAUNCHER_FILE).is_file())
    return working, total


def check_hosts(site: Site) -> Findings:
    installed = site.hosts()
    if not installed:
        yield fail("settings", "No host's settings have steward's hooks.", site.init())
    for host in HOSTS.values():
        if installed and host not in installed and not site.user and host.is_used_in(site.repo.main):
            yield warn(
                "settings", f"{host.title} is used in this project, and is not guarded.", site.init(host)
            )


def run(site: Site, checks: tuple[Callable[[Site], Findings], ...]) -> list[Finding]:
    return [finding for check in checks for finding in _guarded(check(site))]


def run_per_host(site: Site, checks: tuple[Callable[[Site, Host], Findings], ...]) -> list[Finding]:
    return [
        structs.replace(finding, host=host.name)
        for host in site.hosts()
        for check in checks
        for finding in _guarded(check(site, host))
    ]


def _guarded(findings: Findings) -> Findings:
    """A file that one check cannot read does not hide what the others find."""
    try:
        yield from findings
    except StewardError as error:
        yield fail("files", error.message, error.hint or "Mend the file.")
    except OSError as error:
        yield fail("files", f"{error.filename}: {error.strerror}.", "Mend it, or move it away.")
