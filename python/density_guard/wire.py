"""JSON as it comes over the line. Nothing about it is certain."""

import json
from pathlib import Path

Json = dict[str, object]


def fields_of(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def launch_file() -> Json:
    """What `density-guard install gptme` wrote beside this file: the bridge's command, and the tools."""
    try:
        return fields_of(json.loads(Path(__file__).with_name("launch.json").read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}
