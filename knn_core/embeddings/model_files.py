"""Where a model's files come from: a folder that the user names, or Hugging Face."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from knn_core.arrays import Progress, part_of

Folder = str | os.PathLike[str]

FOLDER_VARIABLE = "KNN_EXPLORER_MODELS"
_CONNECT_SECONDS = 5  # A host that is up answers well within this.


@dataclass(frozen=True)
class ModelFile:
    """One file of a model. In a user's folder it may stand under any of `other_names`."""

    name: str
    size: int
    sha256: str
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Release:
    """A model at one commit, so that a vector means the same on every machine."""

    repository: str
    commit: str
    files: tuple[ModelFile, ...]

    @property
    def name(self) -> str:
        """The model's name, without its publisher."""
        return self.repository.partition("/")[2]


def chosen_folder(folder: Folder | None) -> Path | None:
    """Return the folder that the caller or else the environment names, if either does."""
    name = folder or os.environ.get(FOLDER_VARIABLE)
    return Path(name).expanduser() if name else None


def find_files(
    release: Release, folder: Folder | None = None, progress: Progress | None = None
) -> list[Path]:
    """Return the path of each file of a model. Only with no folder named may this download.

    Raises:
        FileNotFoundError: If the folder lacks a file.
        ConnectionError: With the cause, if a download fails.
    """
    if place := chosen_folder(folder):
        return [_in_folder(release, file, place) for file in release.files]
    total, done, paths = sum(file.size for file in release.files), 0, []
    for file in release.files:
        paths.append(
            _in_cache(release, file, part_of(progress, done / total, (done + file.size) / total))
        )
        done += file.size
    return paths


def _in_folder(release: Release, file: ModelFile, folder: Path) -> Path:
    for place in (folder / release.name, folder):
        for name in (file.name, *file.other_names):
            if (place / name).is_file():
                return place / name
    raise FileNotFoundError(f"{file.name} is neither in {folder} nor in {folder / release.name}.")


def _in_cache(release: Release, file: ModelFile, progress: Progress | None) -> Path:
    import httpx2
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(release.repository, file.name, revision=release.commit)
    if isinstance(cached, str):
        return Path(cached)
    path = Path(
        hub.constants.HF_ASSETS_CACHE, "knn-explorer", release.name, release.commit, file.name
    )
    if not path.is_file():
        url = hub.hf_hub_url(release.repository, file.name, revision=release.commit)
        try:
            _download(url, file, path, progress)
        except (httpx2.HTTPError, OSError) as error:
            raise ConnectionError(f"{release.name} could not be downloaded: {error}") from error
    return path


def _download(url: str, file: ModelFile, path: Path, progress: Progress | None) -> None:
    """Fetch one file, once. `hf_hub_download` retries for 23 s before it reports a dead host."""
    import httpx2
    import huggingface_hub as hub

    timeout = httpx2.Timeout(hub.constants.HF_HUB_DOWNLOAD_TIMEOUT, connect=_CONNECT_SECONDS)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial, digest = path.with_name(f"{uuid4().hex}.part"), sha256()
    try:
        request = hub.get_session().stream("GET", url, timeout=timeout, follow_redirects=True)
        with request as response, partial.open("wb") as output:
            if not response.is_success:
                raise ConnectionError(
                    f"the host answered {response.status_code} {response.reason_phrase}"
                )
            for chunk in response.iter_bytes():
                output.write(chunk)
                digest.update(chunk)
                if output.tell() > file.size:
                    break
                if progress:
                    progress(output.tell() / file.size)
        if digest.hexdigest() != file.sha256:
            raise ConnectionError(f"what arrived is not {file.name}, as its checksum shows")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
