"""Asking for one chat completion."""

from __future__ import annotations

import http.client
import json
import ssl
import time
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from . import AgentError

PAUSES_S = (1, 4, 15, 40)
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504, 529)


class Endpoint:
    """It follows no redirect, so the key goes only to the host that the user named."""

    def __init__(self, url: str, model: str, key: str | None) -> None:
        self._url, self._model = f"{url.rstrip('/')}/chat/completions", model
        self._headers = {"Content-Type": "application/json", "User-Agent": "thrice"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    def complete(self, **request: object) -> tuple[dict[str, Any], dict[str, Any]]:
        """The model's message, and the usage that the endpoint reports."""
        body = json.dumps({"model": self._model, **request}).encode()
        status, text = self._post(body)
        for pause in PAUSES_S:
            if status not in _WORTH_RETRYING:
                break
            time.sleep(pause)
            status, text = self._post(body)
        with suppress(ValueError, LookupError, TypeError):
            answer = json.loads(text)
            return dict(answer["choices"][0]["message"]), dict(answer.get("usage") or {})
        # Whole, since a key that was cut in two would not be recognised and hidden.
        raise AgentError(f"{self._url} answered {status}: {' '.join(text.split())}")

    def _post(self, body: bytes) -> tuple[int, str]:
        url = urlsplit(self._url)
        connection = (
            http.client.HTTPSConnection(url.netloc, context=_trust())
            if url.scheme == "https"
            else http.client.HTTPConnection(url.netloc)
        )
        try:
            with closing(connection):
                connection.request("POST", url.path, body, self._headers)
                response = connection.getresponse()
                return response.status, response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise AgentError(f"{self._url} cannot be reached: {error}") from error


def _trust() -> ssl.SSLContext:
    context = ssl.create_default_context()
    with suppress(ImportError):  # a minimal image has no certificates of its own
        import certifi

        context.load_verify_locations(certifi.where())
    return context
