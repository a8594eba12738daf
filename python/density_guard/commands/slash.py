"""`/anchor` and `/density`."""

from collections.abc import Generator

from gptme.commands import CommandContext, register_command
from gptme.message import Message

from ..bridge import bridge


def _register(name: str, description: str) -> None:
    def handle(context: CommandContext) -> Generator[Message, None, None]:
        # The line and its answer are for the person. In the log they would cost tokens and set the model going.
        context.manager.undo(1, quiet=True)
        reply = bridge.request("command", context.manager, {"name": name, "line": context.full_args})
        print(reply["text"] if reply else f"Density Guard is not running: {bridge.outage}")
        yield from ()

    handle.__doc__ = description
    register_command(name, handle)


def register() -> None:
    _register("anchor", "Keep the list of premise anchors: [--workspace] list | add TEXT | remove TEXT")
    _register("density", "Show what Density Guard saved, or write the mirror: status | mirror")
