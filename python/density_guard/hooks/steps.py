"""The hooks of one step: offer the tools, prepare the request, check each call, report the usage."""

import contextvars
import dataclasses
import os
import sys
from collections.abc import Generator
from pathlib import Path

from gptme.config import get_config
from gptme.hooks import HookType, register_hook
from gptme.hooks.confirm import ConfirmationResult
from gptme.llm.models import ModelMeta, get_model, set_default_model
from gptme.logmanager import LogManager, prepare_messages
from gptme.message import Message
from gptme.tools import get_tools, has_tool, set_tools
from gptme.tools.base import ToolUse, get_tool_format
from gptme.util.context_budget import get_context_budget

from ..bridge import bridge
from ..history import prepare
from ..specs import ANCHOR, RECALL, tool_spec
from ..wire import Json, fields_of, list_of

# Last, so that other hooks read the originals, and what the contrib plugins trim is seen as trimmed.
PRIORITY = -1000
SUMMARY_PROMPT = "Context budget has been reached"
WRITING_TOOLS = ("shell", "ipython", "save", "patch")

Nothing = Generator[Message, None, None]


def is_bypassed() -> bool:
    return (get_config().get_env("GPTME_TRIM_BYPASS") or "").strip().lower() in ("1", "true", "yes")


def offer_tools(manager: LogManager, **_: object) -> Nothing:
    # The web server fires this hook but not GENERATION_PRE, so there the tools would only cost.
    is_idle = is_bypassed() or "gptme.server.session_step" in sys.modules
    reply = None if is_idle or has_tool(RECALL) else bridge.request("tools", manager, {})
    may_write = any(map(has_tool, WRITING_TOOLS))
    for spec in map(tool_spec, map(fields_of, list_of((reply or {}).get("tools")))):
        if not has_tool(spec.name) and (spec.read_only or may_write):
            set_tools([*get_tools(), spec])
    yield from ()


def prepare_request(messages: list[Message], workspace: Path | None = None, **given: object) -> Nothing:
    manager = LogManager.get_current_log()
    # gptme's side calls, such as a manual compaction's summary, name no workspace.
    if manager and workspace and not is_bypassed():
        model = get_model(str(given["model"]))
        history = _uncut(manager, workspace, model) if _was_cut(messages, manager) else messages
        prepared = prepare(history, manager, _request_fields(model))
        if prepared and (history is messages or prepared.tokens < model.context):
            messages[:] = prepared.messages
    elif manager and messages and messages[-1].content.startswith(SUMMARY_PROMPT) and not is_bypassed():
        note = (bridge.request("summarizing", manager, {}) or {}).get("note")
        if note:
            messages[-1] = messages[-1].replace(content=f"{messages[-1].content}\n\n{note}")
    yield from ()


def check_call(tool_use: ToolUse, *_: object, **__: object) -> ConfirmationResult | None:
    """Refuses a call that would write a stub to a file. Any other goes on to gptme's own confirmation."""
    manager = LogManager.get_current_log()
    arguments: Json = {**tool_use.kwargs} if tool_use.kwargs else {"code": tool_use.content or ""}
    if not manager or "#density-" not in str(arguments):
        return None
    refusal = (bridge.request("check", manager, {"tool": tool_use.tool, "arguments": arguments}) or {}).get("refusal")
    return ConfirmationResult.skip(str(refusal)) if refusal else None


def report_usage(message: Message, **_: object) -> Nothing:
    manager, usage = LogManager.get_current_log(), (message.metadata or {}).get("usage")
    if manager and usage and not is_bypassed():
        bridge.request("usage", manager, {"usage": usage})
    yield from ()


def _request_fields(model: ModelMeta) -> Json:
    trigger = get_context_budget(
        model.context,
        max_output=model.max_output or 8192,
        model_id=model.full,
        model_context_budget=model.context_budget,
    )
    return {
        "route": {"provider": model.provider, "model": model.model, "contextWindow": model.context, "trigger": trigger},
        "baseUrl": os.environ.get("ANTHROPIC_BASE_URL", "") if model.provider == "anthropic" else "",
        "tools": [name for name in (RECALL, ANCHOR) if has_tool(name)],
        "toolSyntax": get_tool_format(),
        "blockTypes": [tag for tool in get_tools() for tag in tool.block_types],
    }


def _was_cut(messages: list[Message], manager: LogManager) -> bool:
    """gptme compacts by what the provider counts, which our savings keep low. But when the *originals* outgrow the
    window it silently drops the oldest messages, the task among them, before any hook runs."""
    lasting = (message for message in manager.log.messages if not message.ui_only and message.ephemeral_ttl is None)
    first = next((message for message in lasting if message.role != "system" and not message.pinned), None)
    return first is not None and all(message.timestamp != first.timestamp for message in messages)


def _uncut(manager: LogManager, workspace: Path, model: ModelMeta) -> list[Message]:
    def without_limit() -> list[Message]:
        set_default_model(dataclasses.replace(model, context=sys.maxsize))
        return prepare_messages(manager.log.messages, workspace, logdir=manager.logdir)

    return contextvars.copy_context().run(without_limit)


def register() -> None:
    register_hook("density_guard.tools", HookType.STEP_PRE, offer_tools)
    register_hook("density_guard.prepare", HookType.GENERATION_PRE, prepare_request, priority=PRIORITY)
    register_hook("density_guard.usage", HookType.GENERATION_POST, report_usage)
    register_hook("density_guard.check", HookType.TOOL_CONFIRM, check_call, priority=-PRIORITY)
