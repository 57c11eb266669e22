"""The server that an agent belongs to, and its credential there."""

from pathlib import Path
from urllib.parse import urlsplit

from hardware_agent.durable import write_durably
from hardware_agent.protocol import ENROL_PATH, SOCKET_PATH
from hardware_agent.protocol.enrolment import (
    ENROLMENT_FILE,
    Enrolled,
    EnrolmentRequest,
    is_loopback,
)
from hemolux.errors import HemoluxError, InputError

_SCHEMES = {"https": "https", "wss": "https", "http": "http", "ws": "http"}


class Enrolment(Enrolled):
    server: str

    @classmethod
    def load(cls, folder: Path) -> "Enrolment":
        try:
            return cls.model_validate_json((folder / ENROLMENT_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            raise HemoluxError(
                f"{folder} holds no enrolment. Get a code on the server's Microscopes page, "
                "then run `hemolux-agent enrol SERVER CODE`."
            ) from None

    def save(self, folder: Path) -> None:
        write_durably(folder / ENROLMENT_FILE, self.model_dump_json(indent=1).encode())

    @property
    def socket_url(self) -> str:
        return "ws" + server_origin(self.server).removeprefix("http") + SOCKET_PATH


def server_origin(address: str) -> str:
    """From an address as it is typed or pasted. With no scheme, it is https unless on this PC."""
    address = address.strip()
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        is_local, _ = is_loopback(parts.hostname or ""), parts.port
        scheme = _SCHEMES[parts.scheme or ("http" if is_local else "https")]
    except (KeyError, ValueError):
        scheme = ""
    if not (scheme and parts.hostname):
        raise InputError(f"{address!r} is no server address. Give one like https://example.org.")
    if scheme == "http" and not is_local:
        raise InputError(
            f"{address} is not encrypted, so images and the credential could be read on the way. "
            "Use the server's https:// address."
        )
    return f"{scheme}://{parts.netloc}"


def is_on_this_pc(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")


def enrol(folder: Path, server: str, code: str) -> Enrolment:
    import httpx

    origin = server_origin(server)
    previous = Enrolment.load(folder).microscope if (folder / ENROLMENT_FILE).exists() else None
    request = EnrolmentRequest(code=code[:100], previous_microscope=previous)
    try:
        response = httpx.post(
            origin + ENROL_PATH,
            json=request.model_dump(mode="json"),
            timeout=60,
            trust_env=not is_on_this_pc(origin),
        )
        if not response.is_success:
            raise HemoluxError(response.json()["error"]["message"])
        enrolment = Enrolment(**response.json(), server=origin)
    except httpx.HTTPError as error:
        raise HemoluxError(f"Cannot reach {origin}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise HemoluxError(f"{origin} did not answer as a Hemolux server does.") from error
    enrolment.save(folder)
    return enrolment
