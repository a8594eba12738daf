"""What the bridge may ask of gptme while it works on a request."""

import re

from gptme.llm import _chat_complete
from gptme.llm.models import get_default_model_summary
from gptme.logmanager import LogManager
from gptme.message import Message

from .pieces import to_wire
from .wire import Json

REASONING_TOKENS = 4000
# gptme gives these a thinking budget only where the limit has room for one.
THINKS_ONLY_WITH_ROOM = re.compile(r"claude-(?:3|\w+-4(?![-.][78]\b))")


def answer(question: Json) -> object:
    if question.get("what") == "model":
        return _summary(str(question["system"]), str(question["prompt"]), int(str(question["maxTokens"])))
    manager = LogManager.get_current_log()
    if question.get("what") == "earlier" and manager:
        return [to_wire(message) for message in manager.master_log.messages if not message.ui_only]
    raise LookupError


def _summary(system: str, prompt: str, max_tokens: int) -> Json:
    model = get_default_model_summary()
    if model is None:
        raise LookupError
    messages = [Message("system", system), Message("user", prompt)]
    reasons = model.supports_reasoning and not THINKS_ONLY_WITH_ROOM.search(model.model)
    spent = 0
    # gptme does not know of every model that it reasons. That shows in a reply which is cut off before its answer.
    for room in (REASONING_TOKENS,) if reasons else (0, REASONING_TOKENS):
        limit = min(max_tokens + room, model.max_output or max_tokens + room)
        # Unlike `reply`, this fires no hook.
        text, metadata = _chat_complete(messages, model.full, None, max_tokens=limit)
        usage = (metadata or {}).get("usage") or {}
        written = usage.get("output_tokens", 0)
        spent += usage.get("input_tokens", 0) + written
        # gptme does not pass on why a reply ended.
        finished = written < limit
        if finished or not re.match(r"\s*(?:$|<think)", text):
            break
    return {"text": text, "finished": finished, **({"tokens": spent} if usage else {})}
