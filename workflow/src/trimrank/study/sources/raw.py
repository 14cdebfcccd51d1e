"""Raw data: found in a local folder or downloaded, and always checked against its checksums."""

import hashlib
import io
import zipfile
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from trimrank._core.errors import InputError
from trimrank._core.files import atomic_path

_MAX_BYTES = 200_000_000


def provide(files: list[dict[str, str]], folder: Path, may_download: bool) -> None:
    """Leave every file of `files` in `folder` with its checksum, or say what the user must do."""
    missing = [file for file in files if not (folder / file["file"]).is_file()]
    names = ", ".join(file["file"] for file in missing)
    if missing and not may_download:
        raise FileNotFoundError(
            f"Raw data are missing from {folder}: {names}. Put them there (from {missing[0]['url']}), "
            "or unset raw_data and TRIMRANK_DATA to have them downloaded."
        )
    download = cache(_download)  # an archive may hold several of the files
    for file in missing:
        url = file["url"]
        try:
            content = _unpack(download(url), file)
        except (OSError, HTTPException, InputError, KeyError, zipfile.BadZipFile) as error:
            raise OSError(
                f"Could not get {url}: {error}. Get the files yourself and put them under {folder} "
                f"as {names}, or set raw_data to a folder that holds them."
            ) from error
        with atomic_path(folder / file["file"]) as partial:
            partial.write_bytes(content)
    for file in files:
        path = folder / file["file"]
        advice = f" Replace it with an unchanged copy from {file['url']}."
        _check(path.read_bytes(), file["sha256"], str(path), advice)


def _download(url: str) -> bytes:
    with urlopen(url, timeout=60) as response:
        return response.read(_MAX_BYTES)


def _unpack(content: bytes, file: dict[str, str]) -> bytes:
    if file["member"]:
        _check(content, file["archive_sha256"], "the archive")
        content = zipfile.ZipFile(io.BytesIO(content)).read(file["member"])
    _check(content, file["sha256"], file["file"])
    return content


def _check(content: bytes, expected: str, name: str, advice: str = "") -> None:
    found = hashlib.sha256(content).hexdigest()
    if found != expected:
        message = f"{name} has the wrong checksum (SHA-256 {found}, expected {expected})"
        raise InputError(f"{message}.{advice}" if advice else message)
