"""What the bridge may ask of gptme while it works on a request."""

from gptme.llm import _chat_complete
from gptme.llm.models import get_default_model_summary
from gptme.logmanager import LogManager
from gptme.message import Message

from .pieces import to_wire
from .wire import Json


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
    # Unlike `reply`, this fires no hook.
    messages = [Message("system", system), Message("user", prompt)]
    text, metadata = _chat_complete(messages, model.full, None, max_tokens=max_tokens)
    usage = (metadata or {}).get("usage") or {}
    written = usage.get("output_tokens", 0)
    spent = {"tokens": usage.get("input_tokens", 0) + written} if usage else {}
    # gptme does not pass on why a reply ended.
    return {"text": text, "finished": written < max_tokens, **spent}
