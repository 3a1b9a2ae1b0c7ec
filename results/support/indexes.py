"""This machine's certificates, proxies and package indexes, for commands that run elsewhere.

Only what leads to packages is taken: no other variable, and no login for any other host.
"""

import ast
import base64
import netrc
import os
import re
import ssl
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import tomlkit

from thrice.results.errors import ThriceError
from thrice.results.support.locations import local_path
from thrice.results.support.programs import pip
from thrice.results.support.redaction import HIDDEN, redacted

CARGO_CONFIG = ".cargo/config.toml"
"""Cargo has no variable for this file. It looks in each folder above the one that it runs in."""

_BUNDLES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"),
    *("NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "PIP_CERT"),
)
_PIP_PLACES = ("index-url", "extra-index-url", "find-links")
_PIP_OTHERS = ("no-index", "trusted-host", "proxy", "timeout", "default-timeout", "retries")
_UV_KEYS = (
    *("index", "index-url", "extra-index-url", "index-strategy", "no-index", "find-links"),
    "allow-insecure-host",
)
_UV_FROM_PIP = {
    "PIP_INDEX_URL": "UV_DEFAULT_INDEX",
    "PIP_EXTRA_INDEX_URL": "UV_INDEX",
    "PIP_TRUSTED_HOST": "UV_INSECURE_HOST",
    "PIP_CLIENT_CERT": "SSL_CLIENT_CERT",
}
# The token for crates.io only publishes, so it stays behind.
_PASSED_ON = re.compile(
    r"(?i:(https?|all|no)_proxy)|UV_((DEFAULT_|EXTRA_)?INDEX\w*|INSECURE_HOST|HTTP_\w+)"
    r"|CARGO_((HTTP|NET)_\w+|REGISTRIES_(?!CRATES_IO_TOKEN)\w+"
    r"|REGISTRY_(DEFAULT|GLOBAL_CREDENTIAL_PROVIDERS))"
)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)
_URL = re.compile(r"\w+://[^\s\"',]+")
# A short secret turns up in files by chance, and so does a word or a number.
_COMMON = re.compile(r".{,7}|[A-Za-z]{,15}|\d{,15}")


def pip_settings() -> dict[str, str]:
    """pip's files and PIP_* variables, merged as pip merges them."""
    listed = dict(line.split("=", 1) for line in pip("config", "list").decode().splitlines())
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", "download.", ":env:.")
        for key, value in listed.items()
        if key.startswith(section)
    }


@dataclass(kw_only=True, repr=False)
class IndexSettings:
    folder: str
    """Where the commands will find `files` and `wheelhouses`."""
    variables: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    wheelhouses: dict[str, Path] = field(default_factory=dict)
    """The folders of this machine that pip takes packages from."""
    secrets: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, folder: str, defaults: Mapping[str, str] | None = None) -> "IndexSettings":
        """`defaults` are more variables, such as Docker's proxies, which the machine's overrule."""
        passed = {key: it for key, it in os.environ.items() if _PASSED_ON.fullmatch(key)}
        settings = cls(folder=folder, variables={**(defaults or {}), **passed})
        of_pip = pip_settings()
        settings._add_pip(of_pip)
        settings._add_uv()
        of_cargo = settings._add_cargo()
        settings._add_logins()
        settings._add_certificates([of_pip.get("cert"), of_cargo])
        return settings

    @property
    def telltales(self) -> list[str]:
        """The secrets that a file would not hold by chance."""
        return sorted(it for it in self.secrets if not _COMMON.fullmatch(it))

    def hidden(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return redacted(text)

    def _file(self, name: str, content: bytes) -> str:
        self.files[name] = content
        return f"{self.folder}/{name}"

    def _add_pip(self, values: Mapping[str, str]) -> None:
        chosen = {key: values[key] for key in _PIP_OTHERS if key in values}
        for key in _PIP_PLACES:
            if places := values.get(key, "").split():
                chosen[key] = " ".join(map(self._reachable, places))
        if own := values.get("client-cert"):
            chosen["client-cert"] = self._file("client.pem", _content(own))
        self.variables |= {f"PIP_{_shouted(key)}": value for key, value in chosen.items()}

    def _reachable(self, place: str) -> str:
        if not (path := local_path(place)):
            return place
        name = f"wheelhouse-{len(self.wheelhouses)}"
        self.wheelhouses[name] = path.expanduser().absolute()
        return f"file://{self.folder}/{name}"

    def _add_uv(self) -> None:
        """uv reads none of pip's settings, so it is given them unless it has its own index."""
        user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "uv/uv.toml")
        named = os.environ.get("UV_CONFIG_FILE")
        found = _toml(Path(named)) if named else _toml(Path("/etc/uv/uv.toml")) | _toml(user)
        own = _only(found, _UV_KEYS)
        if of_pip := _only(found.get("pip", {}), _UV_KEYS):
            own["pip"] = of_pip
        if own:
            self.variables["UV_CONFIG_FILE"] = self._file("uv.toml", tomlkit.dumps(own).encode())
        elif not any(re.fullmatch(r"UV_\w*INDEX(_URL)?", key) for key in self.variables):
            for theirs, ours in _UV_FROM_PIP.items():
                if value := self.variables.get(theirs):
                    self.variables.setdefault(ours, " ".join(value.split()))
        if links := self.variables.get("PIP_FIND_LINKS"):
            self.variables["UV_FIND_LINKS"] = ",".join(links.split())

    def _add_cargo(self) -> str | None:
        """Returns the file of certificates that cargo is set to trust."""
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        found = _toml(home / "config") or _toml(home / "config.toml")
        logins = _toml(home / "credentials") or _toml(home / "credentials.toml")
        config = _only(found, ("source", "registries", "registry", "http", "net"))
        config.get("registry", {}).pop("token", None)
        bundle: str | None = config.get("http", {}).pop("cainfo", None)
        for tables in (logins, config):
            for name, registry in tables.get("registries", {}).items():
                if (token := registry.pop("token", None)) and name != "crates-io":
                    self.variables.setdefault(f"CARGO_REGISTRIES_{_shouted(name)}_TOKEN", token)
        if config:
            self._file(CARGO_CONFIG, tomlkit.dumps(config).encode())
        return bundle

    def _add_logins(self) -> None:
        texts = [*self.variables.values(), *(it.decode("latin-1") for it in self.files.values())]
        proxies = [it for key, it in self.variables.items() if key.upper().endswith("_PROXY")]
        texts += [f"http://{it}" for it in proxies if "@" in it and "://" not in it]
        hosts = set()
        for text in _URL.findall(" ".join(texts)):
            with suppress(ValueError):
                url = urlsplit(text)
                hosts.add(url.hostname or "")
                if url.password or (url.username and "ssh" not in url.scheme):
                    self.secrets.update(_forms(url.username or "", url.password or ""))
        for key, value in self.variables.items():
            if key.endswith(("_TOKEN", "_PASSWORD")) and value.strip():
                self.secrets |= {value, value.split()[-1]}
        lines = []
        with suppress(OSError, netrc.NetrcParseError):  # pip passes over such a file too
            known = netrc.netrc(os.environ.get("NETRC") or Path.home() / ".netrc").hosts
            for host in sorted(hosts & known.keys()):
                user, _, password = known[host]
                self.secrets.update(_forms(user, password or ""))
                lines.append(f"machine {host} login {_word(user)} password {_word(password)}\n")
        if lines:
            self.variables["NETRC"] = self._file("netrc", "".join(lines).encode())

    def _add_certificates(self, more: Iterable[str | None]) -> None:
        """One bundle of all that any program here trusts."""
        import certifi

        named = [*map(os.environ.get, _BUNDLES), *more, ssl.get_default_verify_paths().cafile]
        for folder in filter(None, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)):
            named += map(str, sorted(Path(folder).glob("*")))
        found = (_CERTIFICATE.findall(_content(it)) for it in (*named, certifi.where()) if it)
        bundle = b"".join(dict.fromkeys(it + b"\n" for some in found for it in some))
        path = self._file("certificates.pem", bundle)
        self.variables |= dict.fromkeys(_BUNDLES, path)
        apt = f'Acquire::https::CaInfo "{path}";\n'
        self.variables["APT_CONFIG"] = self._file("apt.conf", apt.encode())


def _forms(user: str, password: str) -> Iterator[str]:
    """A login as a URL, a program or a header has it. With no password, the user is a token."""
    plain = f"{unquote(user)}:{unquote(password)}"
    forms = [password or user, unquote(password or user), base64.b64encode(plain.encode()).decode()]
    yield from filter(None, [*forms, f"{user}:{password}@"])


def _word(text: str | None) -> str:
    plain = text and re.fullmatch(r'[^\s"\\]+', text)
    return text if text and plain else '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text or ""))


def _shouted(key: str) -> str:
    return key.upper().replace("-", "_")


def _only(table: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def _content(path: str | Path) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError:
        return b""


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_content(path).decode("utf-8-sig"))
    except ValueError as error:
        raise ThriceError(f"{path}: not valid TOML: {error}.") from error
