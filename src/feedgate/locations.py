"""Files and folders that fsspec reaches."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from feedgate.errors import FeedgateError

_WEB = ("http", "https")
_PASSWORD = re.compile(r"(?<=://)([^/@:]*):(.*)@(?=[^@]*?(?:/|::|$))")
_QUERY = re.compile(r"(https?://[^?#]*)[?#](.*?)(?=::|$)")


def is_url(name: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+]+(://|::\w+://)", name))


def scrubbed(url: str) -> str:
    """Without its password, or the query in which a signed link holds its key."""
    return _PASSWORD.sub(r"\1@", _QUERY.sub(r"\1", url))


class Location:
    def __init__(self, url: str) -> None:
        self.label = scrubbed(url)
        secrets = [match[2] for pattern in (_QUERY, _PASSWORD) for match in pattern.finditer(url) if match[2]]
        self._secrets = sorted({*secrets, *map(unquote, secrets)}, key=len, reverse=True)
        protocols = [link.partition("://")[0].lower() for link in url.split("::")]
        self._web = protocols[0] in _WEB
        last = self.label.split("::")[0].rstrip("/").rpartition("/")[2]
        self.name = unquote(last) if self._web else last
        with self._reaching():
            import fsspec

            options = {protocol: _ssh_options(protocol, url) for protocol in protocols if protocol in ("sftp", "ssh")}
            alone = options.get(protocols[0], {}) if len(protocols) == 1 else options
            self._system, self._path = fsspec.url_to_fs(url, **alone)

    def listing(self) -> dict[str, str] | None:
        """A folder's files: their paths within it, and their whole paths. None for a file."""
        with self._reaching():
            self._system.invalidate_cache()
            # To fsspec, a web page is a folder of its links.
            if self._web or self._system.info(self._path)["type"] != "directory":
                return None
            found = self._system.find(self._path, detail=True)
        root = self._path.strip("/")
        files = [path for path, facts in sorted(found.items()) if facts["type"] == "file" and not path.endswith("/")]
        return {path.strip("/").removeprefix(root).lstrip("/"): path for path in files}

    def fetch(self, copy: Path, path: str | None = None) -> Path:
        with self._reaching():
            self._system.get_file(path or self._path, str(copy))  # `get` would take `x[1].csv` for a pattern
        return copy

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            advice = f"Install {error.name or 'its library'}, or feedgate with the extra `remote`."
            raise FeedgateError(f"Could not read {self.label}: {str(error).rstrip('.')}. {advice}") from None
        except Exception as error:  # each file system has errors of its own
            reason = "there is no such file" if isinstance(error, FileNotFoundError) else str(error)
            # aiohttp's own text spells the query in its own way.
            reason = re.sub(r"(https?://[^\s?'\"]*)\?[^\s'\"]*", r"\1", reason)
            for secret in self._secrets:
                reason = reason.replace(secret, "***")
            raise FeedgateError(f"Could not read {self.label}: {reason or type(error).__name__}") from None


def _ssh_options(protocol: str, url: str) -> dict[str, Any]:
    """Left alone, both of fsspec's SSH clients accept any host's key."""
    import fsspec
    import sshfs

    fsspec.register_implementation(protocol, sshfs.SSHFileSystem, clobber=True)
    return {"known_hosts": fsspec.config.conf.get(protocol, {}).get("known_hosts", ())}
