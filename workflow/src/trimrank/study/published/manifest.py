"""The manifest: how each published study was run, and the checksum of each of its files."""

import hashlib
import json
from pathlib import Path
from typing import Any

from trimrank._core.files import write_text

PUBLISHED = Path("results/published")
MANIFEST = PUBLISHED / "manifest.json"
FORMAT_VERSION = 1


def read_studies() -> dict[str, dict[str, Any]]:
    """The record of each published study, by name."""
    if not MANIFEST.is_file():
        raise FileNotFoundError(
            f"There is no {MANIFEST} here. Run this in a checkout or an unpacked archive."
        )
    try:
        manifest = json.loads(MANIFEST.read_bytes())
        version, studies = manifest["version"], manifest["studies"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{MANIFEST} is damaged: {error!r}.") from error
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{MANIFEST} has format {version}, and this trimrank reads format {FORMAT_VERSION}."
        )
    return studies


def read_study(name: str) -> dict[str, Any]:
    """The record of one study."""
    studies = read_studies()
    if name not in studies:
        raise ValueError(
            f'The study "{name}" is not published. Give --configfile the config of one of these: '
            f"{', '.join(studies)}."
        )
    return studies[name]


def write_study(name: str, record: dict[str, Any]) -> None:
    """Add or replace one study's record."""
    studies = (read_studies() if MANIFEST.exists() else {}) | {name: record}
    manifest = {"version": FORMAT_VERSION, "studies": dict(sorted(studies.items()))}
    write_text(MANIFEST, json.dumps(manifest, indent=1) + "\n")


def checksum(file: Path) -> str:
    """SHA-256, in hexadecimal."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    """Of every file under `folder`, but for hidden ones such as those that file managers leave."""
    files = sorted(file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): checksum(file) for file in files}


def check_files() -> list[Path]:
    """The published files, or a ValueError that lists those that are not as the manifest says."""
    expected = {
        f"{study}/{name}": digest
        for study, record in read_studies().items()
        for name, digest in record["files"].items()
    }
    found = checksums(PUBLISHED)
    del found[MANIFEST.name]
    faults = [
        f"{PUBLISHED / name} "
        + ("is missing" if name not in found else "was changed" if name in expected else "is extra")
        for name in sorted(expected.keys() | found.keys())
        if expected.get(name) != found.get(name)
    ]
    if faults:
        raise ValueError("\n  ".join([f"The published files do not match {MANIFEST}:", *faults]))
    return [MANIFEST, *(PUBLISHED / name for name in expected)]
