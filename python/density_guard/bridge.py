"""Keeps one bridge running for the whole of gptme, and gptme running without it."""

import atexit
import logging
import os
import shutil
import threading
import time
from pathlib import Path

from gptme.config import get_config
from gptme.logmanager import LogManager

from .answers import answer
from .child import Broken, Child, Refused
from .wire import Json, launch_file, list_of

SECONDS_TO_START = 15.0
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 600.0
SUMMARIZE = "GPTME_SUMMARIZE_TOOL_OUTPUTS"

logger = logging.getLogger(__name__)


class OutOfStep(Exception):
    """The bridge no longer holds the session's messages."""


def _command() -> list[str]:
    program, *args = [str(word) for word in list_of(launch_file().get("command"))] or ["density-guard", "bridge"]
    # An upgrade of Node moves it.
    found = shutil.which(program) or shutil.which(Path(program).name)
    if not found:
        raise Broken(f"{Path(program).name} was not found")
    return [found, *args]


def _trimmer_table() -> Json:
    config = get_config()
    tables = [config.user.plugin, config.project.plugin if config.project else {}]
    return {key: value for table in tables for key, value in table.get("tooloutput_trimmer", {}).items()}


class Bridge:
    def __init__(self) -> None:
        self.greeting: Json = {}
        self.outage: str | None = None
        self.problems: list[str] = []
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._pause = FIRST_PAUSE_SECONDS
        self._paused_until = 0.0
        self._said: set[str] = set()
        atexit.register(self.close)

    def request(self, op: str, manager: LogManager, fields: Json) -> Json | None:
        """The reply, or nothing while the bridge is out of order."""
        place: Json = {"session": f"gptme-{manager.chat_id}", "workspace": str(manager.workspace)}
        child, started = None, time.monotonic()
        try:
            child = self._running(place)
            if child is None:
                return None
            seconds = float(str(self.greeting.get("timeoutMs", 30_000))) / 1000
            reply = child.request({"op": op, **place, **fields}, seconds, answer)
        except Refused as error:
            if error.code == "out-of-step":
                raise OutOfStep from error
            self._say_once(op, f"its {op} request failed: {error}")
            return None
        except Broken as error:
            self._fail(child, error, time.monotonic() - started)
            return None
        if op == "prepare":
            self._pause = FIRST_PAUSE_SECONDS
        for problem in list_of(reply.get("problems")):
            self.problems.append(str(problem))
            self._say_once(str(problem), str(problem))
        return reply

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _running(self, place: Json) -> Child | None:
        with self._lock:
            if self._child or time.monotonic() < self._paused_until:
                return self._child
            # gptme also takes its variables from the [env] table of its settings.
            summarize = get_config().get_env(SUMMARIZE)
            child = Child(_command(), {**os.environ, **({SUMMARIZE: summarize} if summarize else {})})
            hello: Json = {"op": "hello", "host": "gptme", **place, "hasModel": True, "trimmer": _trimmer_table()}
            try:
                self.greeting = child.request(hello, SECONDS_TO_START, answer)
                self._child = child
            except Refused as error:
                raise Broken(str(error)) from error
            finally:
                if self._child is None:
                    child.close(patience=0)
            return child

    def _fail(self, child: Child | None, error: Broken, seconds_lost: float) -> None:
        with self._lock:
            if child is not self._child:
                return
            self._child, self.outage = None, str(error)
            # A bridge that hangs costs far more than one that dies, and is tried again that much later.
            pause = min(max(self._pause, seconds_lost), LONGEST_PAUSE_SECONDS)
            self._paused_until, self._pause = time.monotonic() + pause, pause * 2
        if child:
            child.close(patience=0)
        self._say_once("outage", f"{error}. Messages go out unchanged until it is back; run `density-guard doctor`.")

    def _say_once(self, topic: str, text: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            logger.warning("Density Guard: %s", text)


bridge = Bridge()
