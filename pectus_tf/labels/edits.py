"""Tells a label file as we wrote it from someone's work on it, by a digest that the file holds."""

import json
from hashlib import blake2b
from pathlib import Path


def must_stay(output: Path) -> bool:
    """People correct markups and XML in place. A new run neither overwrites nor removes those."""
    return output.name.endswith((".mrk.json", ".xml")) and was_edited(output)


def markups_digest(markups: object) -> str:
    return _digest(json.dumps(markups).encode())


def with_digest(xml: bytes) -> bytes:
    """In a comment after the root, which the format's readers pass over."""
    return xml + f"<!-- digest {_digest(xml)} -->\n".encode()


def was_edited(path: Path) -> bool:
    try:
        content = path.read_bytes()
        if path.suffix == ".xml":
            return content != with_digest(content.rpartition(b"<!--")[0])
        fields = json.loads(content)
        return fields["digest"] != markups_digest(fields["markups"])
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError):
        return True


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
