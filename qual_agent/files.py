"""Files that are written whole or not at all, and that say which format they are in."""

import json
import os
import secrets
from pathlib import Path
from typing import TypeVar

from pydantic import VERSION, BaseModel, ValidationError

from qual_agent.errors import FileError, MissingExtraError

if VERSION.startswith("1."):  # which is what rosdep installs on Ubuntu 24.04
    raise MissingExtraError(f"qual_agent needs pydantic 2, and found {VERSION}. See docs/ros.md, under Build")

MAX_FILE_BYTES = 200_000_000

Model = TypeVar("Model", bound=BaseModel)
PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step, so that a kill or a full disk leaves the old one whole."""
    target = Path(path)
    draft = target.parent / f".{target.name}.{secrets.token_hex(4)}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot write {target}: {error.strerror}") from error


def read_bytes(path: PathLike) -> bytes:
    """A file's content, or an error that names the file and the cause."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise FileError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
        return Path(path).read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}") from error


def save_versioned(path: PathLike, kind: str, version: int, content: BaseModel) -> None:
    """Write JSON that starts with what it holds and the version of its format."""
    document = {"format": kind, "version": version, **content.model_dump(mode="json")}
    # One line for each top-level item keeps a rule easy to find, and to delete, in an editor.
    fields = [f"{json.dumps(key)}: {_one_item_a_line(value)}" for key, value in document.items()]
    write_atomically(path, "{\n" + ",\n".join(fields) + "\n}\n")


def load_versioned(path: PathLike, kind: str, version: int, model: type[Model]) -> Model:
    """Read what `save_versioned` wrote, refusing a damaged file, a newer one or one of another kind."""
    try:
        document = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is damaged, or is not JSON: {error}") from error
    if not isinstance(document, dict) or document.pop("format", None) != kind:
        raise FileError(f'{path} is not in the format "{kind}"')
    if (found := document.pop("version", None)) != version:
        cause = (
            "It is from a newer one" if isinstance(found, int) and found > version else "A version is a plain number"
        )
        raise FileError(f"{path} has format version {found!r}, and this qual_agent reads {version}. {cause}")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise FileError(f"{path} is damaged: {first_problem(error)}") from error


def first_problem(error: ValidationError) -> str:
    """The place and cause of the first thing that pydantic refused."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def _one_item_a_line(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n]"
    return json.dumps(value)
