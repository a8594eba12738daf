"""What the bridge already has of each session, so that only new messages cross the pipe, and only changes come back."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from gptme.logmanager import LogManager
from gptme.message import Message

from .bridge import OutOfStep, bridge
from .pieces import Piece, join, split, to_wire
from .wire import Json, fields_of, list_of

REMEMBERED_SESSIONS = 64


@dataclass(frozen=True)
class Exchange:
    messages: Sequence[Message] = ()
    pieces: Sequence[Piece] = ()
    entries: Sequence[Json] = field(default_factory=list)


@dataclass(frozen=True)
class Prepared:
    messages: list[Message]
    tokens: int


_exchanges: OrderedDict[str, Exchange] = OrderedDict()


def prepare(messages: Sequence[Message], manager: LogManager, fields: Json) -> Prepared | None:
    # Taken out first: after an interruption nobody knows what the bridge got, and all is sent again.
    last = _exchanges.pop(manager.chat_id, Exchange())
    shared = _shared_length(last.messages, messages)
    kept = [piece for piece in last.pieces if piece.owner < shared]
    fresh = split(messages, shared, manager.log.messages)
    news: Json = {"format": "gptme", "keep": len(kept), "messages": [to_wire(piece.message) for piece in fresh]}
    try:
        reply = bridge.request("prepare", manager, {**fields, **news})
    except OutOfStep:
        return prepare(messages, manager, fields) if kept else None
    if reply is None:
        return None
    entries = [*last.entries[: int(str(reply["keep"]))], *map(fields_of, list_of(reply["entries"]))]
    pieces = [*kept, *fresh]
    prepared = Prepared(join((_part(entry, pieces) for entry in entries), messages), int(str(reply["tokens"])))
    _exchanges[manager.chat_id] = Exchange(list(messages), pieces, entries)
    while len(_exchanges) > REMEMBERED_SESSIONS:
        _exchanges.popitem(last=False)
    return prepared


def _shared_length(before: Sequence[Message], now: Sequence[Message]) -> int:
    for index, (old, new) in enumerate(zip(before, now, strict=False)):
        if old is not new and to_wire(old) != to_wire(new):
            return index
    return min(len(before), len(now))


def _part(entry: Json, pieces: Sequence[Piece]) -> tuple[int, str] | Message:
    index, message = entry.get("index"), fields_of(entry.get("message"))
    if not isinstance(index, int):
        return Message("assistant" if message["role"] == "assistant" else "system", str(message["content"]))
    return pieces[index].owner, str(message.get("content", pieces[index].message.content))
