"""The bridge's tool definitions as gptme's tools."""

from collections.abc import Generator

from gptme.logmanager import LogManager
from gptme.message import Message
from gptme.tools.base import Parameter, ToolSpec

from .bridge import bridge
from .wire import Json, fields_of, list_of

RECALL = "density_recall"
ANCHOR = "premise_anchor"


def tool_spec(definition: Json) -> ToolSpec:
    name, schema = str(definition["name"]), fields_of(definition["parameters"])

    def execute(
        code: str | None, args: list[str] | None, kwargs: dict[str, str] | None
    ) -> Generator[Message, None, None]:
        manager = LogManager.get_current_log()
        arguments = kwargs or "\n".join([" ".join(args or []), code or ""]).strip()
        reply = bridge.request("call", manager, {"tool": name, "arguments": arguments}) if manager else None
        yield Message("system", str(reply["text"]) if reply else f"{name} is not available just now.")

    parameters = [
        Parameter(
            name=key,
            type=str(fields_of(value)["type"]),
            description=str(fields_of(value).get("description", "")) or None,
            enum=list_of(fields_of(value).get("enum")) or None,
            required=key in list_of(schema.get("required")),
        )
        for key, value in fields_of(schema["properties"]).items()
    ]
    # gptme saves a chat's default tools by name, and will not resume it once one is gone. So ours are none of them.
    return ToolSpec(
        name=name,
        desc=str(definition["description"]),
        execute=execute,
        block_types=[name],
        parameters=parameters,
        disabled_by_default=True,
        read_only=name == RECALL,
    )
