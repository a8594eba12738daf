"""Run by `density-guard doctor` with gptme's Python: takes a sample through gptme's own settings, hooks and tools.

It reads `{"session", "sample"}` on standard input and prints what it saw as one line of JSON. No model is called.
"""

import json
import re
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import gptme
from gptme.config import set_config_from_workspace
from gptme.hooks import HookType, get_hooks, trigger_hook
from gptme.init import init
from gptme.logmanager import LogManager
from gptme.message import Message
from gptme.tools import execute_msg

from .bridge import bridge
from .hooks.steps import is_bypassed
from .wire import Json

MODEL = "mock/echo"


def examine(session: str, sample: str, logs: Path) -> Json:
    workspace = Path.cwd()
    set_config_from_workspace(workspace)
    init(MODEL, interactive=False, tool_allowlist=["shell"], tool_format="markdown", no_confirm=True)
    history = [
        Message("user", "Check the service."),
        Message("assistant", "```shell\n./status\n```"),
        Message("system", sample),
    ]
    (logs / session).mkdir()
    (logs / session / "workspace").symlink_to(workspace, target_is_directory=True)
    manager = LogManager(list(history), logdir=logs / session, lock=False)
    list(trigger_hook(HookType.STEP_PRE, manager=manager))
    list(trigger_hook(HookType.GENERATION_PRE, history, workspace=workspace, manager=None, model=MODEL))
    # The user's anchors follow the result.
    sent = next((message.content for message in history if sample.splitlines()[0] in message.content), "")
    marker = re.search(r"#density-[0-9a-f]+", sent)
    call = Message("assistant", f"```density_recall\n{marker[0] if marker else ''}\n```")
    server = Path(gptme.__file__).with_name("server") / "session_step.py"
    return {
        "version": version("gptme"),
        "loaded": any(hook.name.startswith("density_guard.") for hook in get_hooks(HookType.GENERATION_PRE)),
        "outage": bridge.outage,
        "bypassed": is_bypassed(),
        "problems": bridge.problems,
        "greeting": bridge.greeting,
        "sent": sent,
        "recalled": "\n".join(message.content for message in execute_msg(call)) if marker else "",
        "serverFiresHook": server.exists() and "GENERATION_PRE" in server.read_text(encoding="utf-8"),
    }


if __name__ == "__main__":
    given = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        print("\n" + json.dumps(examine(given["session"], given["sample"], Path(folder))))
