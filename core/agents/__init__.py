"""Agents' worktrees, the mount, leases, breaches and snapshots."""
