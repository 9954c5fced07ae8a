"""A page on this computer that shows the camera while the agent learns."""

import base64
import json
import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2

from qual_agent.errors import FileError
from qual_agent.perception.arrays import Picture
from qual_agent.perception.settings import PerceptionSettings
from qual_agent.report.overlay import Overlay
from qual_agent.report.page import TEMPLATES
from qual_agent.report.subject import Subject

LOOPBACK = "127.0.0.1"
SHOWN_WIDTH = 800  # pixels


@dataclass(frozen=True)
class Moment:
    """What is going on now."""

    frame: Picture | None = None
    observation: Mapping[str, float] = field(default_factory=dict)
    steps: int = 0
    learning: bool = False
    goal: str = ""
    discoveries: Sequence[str] = ()


class LivePage:
    """Serves on loopback, under a path that cannot be guessed. Nothing is drawn unless a browser asks for it."""

    def __init__(self, now: Callable[[], Moment], agent_file: Path | None, settings: PerceptionSettings) -> None:
        self._now, self._file, self._settings = now, agent_file, settings
        self._subject: Subject | None = None
        self._read_at: int | None = None
        home, state = f"/{secrets.token_urlsafe(12)}/", self._state

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.path == home:
                    self._answer("text/html", TEMPLATES.get_template("live.html.jinja").render())
                elif self.path == f"{home}now":
                    self._answer("application/json", json.dumps(state()))
                else:
                    self.send_error(HTTPStatus.NOT_FOUND)

            def _answer(self, kind: str, text: str) -> None:
                with suppress(ConnectionError):  # The tab was closed.
                    self.send_response(HTTPStatus.OK)
                    self.send_header("Content-Type", f"{kind}; charset=utf-8")
                    self.send_header("Cache-Control", "no-store")
                    self.end_headers()
                    self.wfile.write(text.encode())

            def log_message(self, *_: object) -> None:
                """A line for each frame would bury the discoveries."""

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        self.url = f"http://{LOOPBACK}:{self._server.server_port}{home}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _state(self) -> dict[str, object]:
        now, subject = self._now(), self._saved()
        return {
            "picture": "" if now.frame is None else self._picture(now.frame, now, subject),
            "steps": f"{now.steps:,}",
            "doing": f"Goal: {now.goal}"
            if now.goal
            else "Exploring and practising"
            if now.learning
            else "No goal is set",
            "rules": [subject.glossary.sentence(rule) for rule in subject.skill_rules] if subject else [],
            "discoveries": list(now.discoveries),
        }

    def _picture(self, frame: Picture, now: Moment, subject: Subject | None) -> str:
        if subject:
            overlay = Overlay(self._settings, SHOWN_WIDTH / frame.shape[1])
            frame = overlay.draw(frame, subject.known, now.observation, now.goal)
        return f"data:image/jpeg;base64,{base64.b64encode(cv2.imencode('.jpg', frame)[1].tobytes()).decode()}"

    def _saved(self) -> Subject | None:
        """The agent as it was last saved. There is none until the learner's first save."""
        with suppress(FileNotFoundError, FileError):
            if self._file and (written := self._file.stat().st_mtime_ns) != self._read_at:
                self._subject, self._read_at = Subject.read(self._file), written
        return self._subject
