"""gptme joins neighbouring messages of one role before any hook sees them: a result, a notice, the next result.

The bridge needs them apart, so they are taken apart by the stored log, and joined again as gptme would have.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from gptme.message import Message

from .wire import Json

SEPARATOR = "\n\n"
TELLING_METADATA = ("compaction_checkpoint_view", "anthropic_compaction_block")


@dataclass(frozen=True)
class Piece:
    owner: int
    """The index of the joined message."""
    message: Message


def to_wire(message: Message) -> Json:
    flags = {"call_id": message.call_id, "pinned": message.pinned, "hide": message.hide}
    metadata = {key: True for key in TELLING_METADATA if key in (message.metadata or {})}
    files = [str(file) for file in message.files]
    extras: Json = {key: value for key, value in {**flags, "metadata": metadata, "files": files}.items() if value}
    return {"role": message.role, "content": message.content, **extras}


def split(messages: Sequence[Message], start: int, stored: Sequence[Message]) -> list[Piece]:
    """The pieces of the messages from `start` on. A joined message has the time of its first piece."""
    visible = [message for message in stored if not message.ui_only]
    places: dict[datetime, list[int]] = {}
    for place, message in enumerate(visible):
        places.setdefault(message.timestamp, []).append(place)
    pieces = []
    for owner, joined in enumerate(messages[start:], start):
        runs = (_pieces_of(joined, visible, place) for place in places.get(joined.timestamp, []))
        pieces += [Piece(owner, message) for message in max(runs, key=len, default=[joined])]
    return pieces


def _pieces_of(joined: Message, stored: Sequence[Message], place: int) -> list[Message]:
    pieces: list[Message] = []
    offset = 0
    while (
        place + 1 < len(stored)
        and stored[place].role == stored[place + 1].role == joined.role
        and joined.content.startswith(stored[place].content + SEPARATOR + stored[place + 1].content, offset)
    ):
        pieces.append(stored[place])
        offset += len(stored[place].content) + len(SEPARATOR)
        place += 1
    # The last piece also has whatever gptme added, such as the text of attached files.
    return [*pieces, stored[place].replace(content=joined.content[offset:])] if pieces else [joined]


def join(parts: Iterable[tuple[int, str] | Message], messages: Sequence[Message]) -> list[Message]:
    """Each part is the text of a piece with its owner's index, or a message of ours."""
    joined: list[Message] = []
    owners: list[int | None] = []
    for part in parts:
        if isinstance(part, Message):
            joined.append(part)
            owners.append(None)
            continue
        owner, text = part
        if owners and owners[-1] == owner:
            text = joined.pop().content + SEPARATOR + text
            owners.pop()
        whole = messages[owner]
        joined.append(whole if text == whole.content else whole.replace(content=text))
        owners.append(owner)
    return joined
