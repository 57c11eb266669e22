"""The models that the server wants, and those that run. They outlast the link and a restart."""

import threading
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel

from hardware_agent.durable import write_durably
from hardware_agent.protocol.messages import FetchModel, WantedModel
from hemolux.durable import make_folder
from hemolux.errors import InputError


def model_path(agent_folder: Path, sha256: str) -> Path:
    return agent_folder / "models" / f"{sha256}.hemolux"


class RunningModel(BaseModel):
    model: WantedModel
    since: AwareDatetime


class _State(BaseModel):
    wanted: dict[str, WantedModel] = {}
    running: dict[str, RunningModel] = {}


class Models:
    """Earlier models' files stay, so that a roll-back needs no download."""

    def __init__(self, agent_folder: Path) -> None:
        self._folder = agent_folder
        self._path = agent_folder / "models" / "deployed.json"
        self._lock = threading.Lock()
        make_folder(self._path.parent)
        saved = self._path.read_bytes() if self._path.exists() else b"{}"
        self._state = _State.model_validate_json(saved)

    @property
    def running(self) -> dict[str, RunningModel]:
        return self._state.running

    def want(self, models: tuple[WantedModel, ...]) -> None:
        with self._lock:
            self._save(_State(wanted={each.assay: each for each in models}, running=self.running))

    def switch(self, *, but_for_assay: str | None) -> None:
        """Run each wanted model that has arrived. The assay of an open slide must wait."""
        with self._lock:
            running = dict(self.running)
            for assay, model in self._state.wanted.items():
                is_new = assay not in running or running[assay].model != model
                if is_new and assay != but_for_assay and self._has(model):
                    running[assay] = RunningModel(model=model, since=datetime.now(UTC))
            self._save(_State(wanted=self._state.wanted, running=running))

    def next_fetch(self) -> FetchModel | None:
        for model in self._state.wanted.values():
            if not self._has(model):
                partial = self._partial(model.sha256)
                offset = partial.stat().st_size if partial.exists() else 0
                return FetchModel(sha256=model.sha256, offset=offset)
        return None

    def receive(self, sha256: str, offset: int, content: bytes) -> None:
        """Add to a download. Raises `InputError`, and starts afresh, if it ends up damaged."""
        if self.next_fetch() != FetchModel(sha256=sha256, offset=offset):
            return
        model = next(each for each in self._state.wanted.values() if each.sha256 == sha256)
        partial = self._partial(sha256)
        with partial.open("ab") as file:
            file.write(content)
        if partial.stat().st_size >= model.size_bytes:
            from hemolux.formats.model_file import Model

            whole = partial.read_bytes()
            partial.unlink()
            if Model.from_bytes(whole, name=model.title).sha256 != sha256:
                raise InputError(f"{model.title}: the download does not match its SHA-256")
            write_durably(model_path(self._folder, sha256), whole)

    def _has(self, model: WantedModel) -> bool:
        return model_path(self._folder, model.sha256).exists()

    def _partial(self, sha256: str) -> Path:
        return model_path(self._folder, sha256).with_suffix(".download")

    def _save(self, state: _State) -> None:
        if state != self._state:
            write_durably(self._path, state.model_dump_json().encode())
            self._state = state
