"""Requests to a Hemolux server over a link that comes and goes. Each must be safe to repeat."""

import ipaddress
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

import httpx

from hemolux.errors import HemoluxError, InputError

_PASSING_STATUSES = {408, 502, 503, 504}
_LONGEST_PAUSE_SECONDS = 15


class ServerClient(httpx.Client):
    """Paths are relative to /api/v1/."""

    def __init__(
        self, url: str, token: str, *, patience_seconds: float, on_wait: Callable[[str], None]
    ) -> None:
        _check_address(url)
        if not (token.isascii() and token.strip().isprintable() and token.strip()):
            raise InputError("This is not a token. Copy one from the Account page.")
        super().__init__(
            base_url=f"{url.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(120, connect=20),
        )
        self._patience_seconds = patience_seconds
        self._on_wait = on_wait

    def ask(self, method: str, path: str, **options: Any) -> Any:
        """The answer's JSON, trying again for as long as only the link fails."""
        first_failure = None
        failures = 0
        while True:
            try:
                response = self.request(method, path, **options)
                if not _may_pass(response):
                    return _content(response)
                cause = f"error {response.status_code}"
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
            first_failure = first_failure or time.monotonic()
            if time.monotonic() - first_failure >= self._patience_seconds:
                raise HemoluxError(
                    f"The server cannot be reached ({cause}). Run the same command to resume."
                )
            if not failures:
                self._on_wait(f"Waiting for the link ({cause}).")
            time.sleep(min(0.5 * 2 ** min(failures, 8), _LONGEST_PAUSE_SECONDS))
            failures += 1

    def rows(self, path: str, **query: str) -> Iterator[Any]:
        for page in count(1):
            answer = self.ask("GET", path, params={**query, "page": page})
            yield from answer["results"]
            if not answer["next"]:
                return


def _check_address(url: str) -> None:
    """Images and the token travel unencrypted only within a clinic's own network."""
    with suppress(httpx.InvalidURL, ValueError):
        address = httpx.URL(url)
        if address.scheme == "https" and address.host:
            return
        if address.scheme == "http" and (
            address.host == "localhost" or ipaddress.ip_address(address.host).is_private
        ):
            return
    raise InputError(f"{url}: the server's address must start with https://, unless it is local.")


def _may_pass(response: httpx.Response) -> bool:
    return response.status_code in _PASSING_STATUSES or (
        response.is_client_error and "checksum_mismatch" in response.text
    )


def _content(response: httpx.Response) -> Any:
    try:
        content = response.json()
        if response.is_success:
            return content
        message = content["error"]["message"]
    except (ValueError, KeyError, TypeError):
        message = f"{response.url} answered {response.status_code}, and not as Hemolux does."
    raise HemoluxError(message)
