"""How far a change has come. The hub's files are the only witnesses; nothing here is remembered."""

from msgspec import Struct

from .change import Change
from .snapshot import Signal, Snapshot
from .staging import Staged, State


class Progress(Struct):
    service: str
    change: str
    state: State
    hash: str
    since: str = ""  # when it reached this state
    error: str = ""  # why it gets no further
    held: str = ""  # conflict, invalid or rejected
    staged: bool = False  # this clone still keeps it
    pages: list[str] = []
    content: Change | None = None


def of_signal(hub: Snapshot, signal: Signal) -> Progress:
    progress = Progress(signal.service, signal.name, "COMMITTED", signal.hash, content=signal.content)
    if (ack := hub.ack(signal.service, signal.name)) and ack.hash == signal.hash:
        progress.state, progress.since = "ACKED", ack.digested_at
        progress.pages = [page for pages in ack.pages.values() for page in pages]
        return progress
    progress.since = hub.arrivals.get(signal.path, "")
    if hold := hub.hold(signal):
        progress.held, progress.error = hold.status, hold.reason
    elif signal.fault:
        progress.held, progress.error = "invalid", signal.fault
    return progress


def of_staged(hub: Snapshot | None, staged: Staged) -> Progress:
    """Without a hub to look at, the last state that was seen."""
    service = staged.content.service
    if hub and (signal := witness(hub, staged)) and signal.hash == staged.hash:
        progress = of_signal(hub, signal)
    else:
        state = "PENDING" if hub else staged.state
        progress = Progress(service, staged.name, state, staged.hash, staged.staged_at, staged.error)
        progress.held = "conflict" if staged.conflict else ""
    progress.staged, progress.content = True, staged.content
    return progress


def witness(hub: Snapshot, staged: Staged) -> Signal | None:
    """What the hub has under the change's name: its signal, or its ACK once people have tidied that away."""
    service = staged.content.service
    if signal := hub.signal(service, staged.name):
        return signal
    ack = hub.ack(service, staged.name)
    return ack and Signal(service, staged.name, "", ack.hash, ack.content)
