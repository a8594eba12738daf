"""Lets a user's list of tools name ours. They are offered without that too: see `hooks/steps.py`."""

from ..specs import tool_spec
from ..wire import fields_of, launch_file, list_of

# gptme looks for tools among a module's attributes.
globals().update({spec.name: spec for spec in map(tool_spec, map(fields_of, list_of(launch_file().get("tools"))))})
