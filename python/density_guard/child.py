"""One run of the bridge process, and the JSON lines that go to and from it."""

import contextlib
import contextvars
import itertools
import json
import logging
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from queue import Empty, SimpleQueue
from typing import IO

from .wire import Json, fields_of

PROTOCOL_VERSION = 1
SECONDS_TO_FINISH = 2.0

logger = logging.getLogger(__name__)

Answerer = Callable[[Json], object]


class Broken(Exception):
    """The process is of no more use."""


class Refused(Exception):
    """The process is well, but did not meet this request."""

    def __init__(self, code: object, message: object) -> None:
        super().__init__(message)
        self.code = code


def _in_background(work: Callable[[], None]) -> None:
    # gptme keeps its model and its settings in context variables.
    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()


class Child:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that Ctrl-C interrupts gptme's step and not the bridge.
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True
            )
        except OSError as error:
            raise Broken(f"{command[0]} cannot be started: {error.strerror}") from error
        self._ids = itertools.count(1)
        self._inboxes: dict[object, SimpleQueue[Json | Broken]] = {}
        self._outbox: SimpleQueue[Json | None] = SimpleQueue()
        self._broken: Broken | None = None
        stdin, stdout, stderr = self._process.stdin, self._process.stdout, self._process.stderr
        assert stdin and stdout and stderr
        # Writing has its own thread too: a child that hangs stops reading, and the pipe fills.
        _in_background(lambda: self._write(stdin))
        _in_background(lambda: self._read(stdout))
        _in_background(lambda: self._log(stderr))

    def request(self, body: Json, seconds: float, answer: Answerer) -> Json:
        request_id, deadline = next(self._ids), time.monotonic() + seconds
        inbox = self._inboxes[request_id] = SimpleQueue()
        try:
            if self._broken:
                raise self._broken
            self._outbox.put({"id": request_id, **body})
            while True:
                line = inbox.get(timeout=max(0.0, deadline - time.monotonic()))
                if isinstance(line, Broken):
                    raise line
                if "error" in line:
                    error = fields_of(line["error"])
                    raise Refused(error.get("code"), error.get("message"))
                if "ask" not in line:
                    return fields_of(line.get("ok"))
                self._answer(line, answer)
        except Empty:
            raise Broken(f"the bridge did not answer within {seconds:g} s") from None
        finally:
            del self._inboxes[request_id]

    def close(self, patience: float = SECONDS_TO_FINISH) -> None:
        self._outbox.put(None)
        try:
            self._process.wait(patience)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _answer(self, question: Json, answer: Answerer) -> None:
        """In the background, so that a model that hangs costs the bridge's deadline and no more."""

        def work() -> None:
            try:
                self._outbox.put({"answer": question["ask"], "ok": answer(question)})
            except Exception as error:
                # A provider's message may quote the request, and the bridge stores what it is told here.
                self._outbox.put({"answer": question["ask"], "error": type(error).__name__})

        _in_background(work)

    def _write(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:
            while (line := self._outbox.get()) is not None:
                stdin.write(json.dumps({"v": PROTOCOL_VERSION, **line}, default=str).encode() + b"\n")
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        cause = "the bridge has ended"
        with stdout:
            for raw in stdout:
                try:
                    line = fields_of(json.loads(raw))
                except ValueError:
                    logger.debug("not a line of the protocol: %r", raw[:200])
                    continue
                if line.get("v") != PROTOCOL_VERSION:
                    cause = f"the bridge speaks version {line.get('v')}, and this plugin {PROTOCOL_VERSION}"
                    break
                if inbox := self._inboxes.get(line.get("id")):
                    inbox.put(line)
        self._broken = Broken(cause)
        for waiting in list(self._inboxes.values()):
            waiting.put(self._broken)

    @staticmethod
    def _log(stderr: IO[bytes]) -> None:
        with stderr:
            for raw in stderr:
                logger.debug("bridge: %s", raw.decode(errors="replace").rstrip())
