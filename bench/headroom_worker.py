"""Compresses each line's JSON string as one tool result with headroom-ai, and answers with the text and the time."""

import json
import sys
import time

from headroom import compress


def compressed(text: str) -> str:
    call = {"id": "1", "type": "function", "function": {"name": "fetch", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Go on."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]
    # By default the newest four messages are left alone.
    return str(compress(messages, kompress_model="disabled", protect_recent=0).messages[-1]["content"])


for line in sys.stdin:
    given = json.loads(line)
    started = time.perf_counter()
    result = compressed(given)
    print(json.dumps({"text": result, "ms": 1000 * (time.perf_counter() - started)}), flush=True)
