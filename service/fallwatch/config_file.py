"""The configuration, read from YAML."""

import os
import re
from pathlib import Path

import yaml
from pydantic import ValidationError

from fallwatch.config import Config
from fallwatch.errors import FallwatchError, explain

MAX_FILE_BYTES = 2**20
MAX_VALUES = 200_000  # with each alias counted in full
_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")


def load_config(path: Path | None, listen: str | None = None, data_dir: Path | None = None) -> Config:
    """The command line's values go before the file's."""
    try:
        config = Config() if path is None else Config.model_validate(_read(path), context=path.parent)
    except ValidationError as error:
        raise FallwatchError(f"{path}: {explain(error)}") from None
    except ValueError as error:
        raise FallwatchError(f"{path}: {error}") from None
    try:
        listen = config.listen if listen is None else Config(listen=listen).listen
    except ValidationError as error:
        raise FallwatchError(f"--{explain(error)}") from None
    return config.model_copy(update={"listen": listen, "data_dir": data_dir or config.data_dir})


def _read(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise ValueError(f"is larger than {MAX_FILE_BYTES >> 20} MiB")
        root = yaml.compose(text, yaml.SafeLoader)
        if root and _count(root, {}) > MAX_VALUES:
            raise ValueError(f"holds more than {MAX_VALUES} values")
        settings = (_plain(root) if root else None) or {}
    except OSError as error:
        raise ValueError(error.strerror) from None
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a password.
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if (mark := error.problem_mark) else ""
        raise ValueError(f"{place}not valid YAML; indent with spaces, and quote a value that has punctuation") from None
    except yaml.YAMLError:
        raise ValueError("not plain text; save it as UTF-8") from None
    except RecursionError:
        raise ValueError("is nested too deeply, or an alias refers to itself") from None
    if not isinstance(settings, dict):
        raise ValueError("must hold keys with values, such as `listen: 127.0.0.1:8000`")
    return {key: value for key, value in settings.items() if value is not None or key not in Config.model_fields}


def _count(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    if isinstance(node, yaml.CollectionNode) and node not in known:
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        known[node] = 1 + sum(_count(child, known) for child in children)
    return known.get(node, 1)


def _plain(node: yaml.Node) -> object:
    """Scalars stay text, for each key's own type to read: YAML would make the password 0123 the number 83."""
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node)
    if not node.tag.startswith("tag:yaml.org"):
        raise ValueError(f"{_line(node)}: quote a value that starts with !")
    if node.tag.endswith(":null"):
        return None
    return _VARIABLE.sub(lambda match: _variable(match, node), node.value)


def _mapping(node: yaml.MappingNode) -> dict[str, object]:
    """A repeated key is refused: YAML would keep only the last of two cameras, and leave a room unwatched."""
    own: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise ValueError(f"{_line(key)}: a key must be a plain name")
        if key.value in own:
            raise ValueError(f"{_line(key)}: {key.value} is given twice")
        own[key.value] = _plain(value)
    inherited = own.pop("<<", {})
    if not isinstance(inherited, dict):
        raise ValueError(f"{_line(node)}: << takes one alias of a set of keys")
    return inherited | own


def _variable(match: re.Match[str], node: yaml.Node) -> str:
    escaped, name = match.groups()
    if escaped:
        return match[0][1:]
    if not os.environ.get(name):
        raise ValueError(f"{_line(node)}: the environment variable {name} is not set")
    return os.environ[name]


def _line(node: yaml.Node) -> str:
    return f"line {node.start_mark.line + 1}"
