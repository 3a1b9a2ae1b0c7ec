"""Fetching an archive by URL, or a source distribution from where pip would look.

pip itself cannot be used: `pip download` runs a source distribution's build code.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import requests
from packaging.utils import canonicalize_name, canonicalize_version
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, ProjectPage
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from thrice.corpus.files import release_of
from thrice.corpus.tree import SourceError
from thrice.results.records.blobs import CHUNK
from thrice.results.support.disk import sha256_of_file
from thrice.results.support.locations import local_path
from thrice.results.support.programs import pip

TIMEOUT_S = 60


def obtain_archive(location: str, sha256: str, room: Path) -> Path:
    return _obtain(_session(), location, sha256, room)


def obtain_sdist(requirement: str, sha256: str, room: Path) -> Path:
    project, version = release_of(requirement)
    settings, problems = PipSettings.read(), []
    for page in settings.pages(project):
        session = settings.session(page)
        try:
            found = [p for p in _packages(session, page, project) if _is(p, project, version)]
            # A release can have a .tar.gz and a .zip.
            found.sort(key=lambda package: package.digests.get("sha256") != sha256)
            if found:
                return _obtain(session, _with_login_of(page, found[0].url), sha256, room)
            problems.append(f"{page} has no source distribution of {requirement}")
        except SourceError as error:
            problems.append(str(error))
    raise SourceError("; ".join(problems) or "pip is set to use no index and no find-links")


def _with_login_of(page: str, link: str) -> str:
    """An index's login goes to the files on its own host, and to no other."""
    index, file = urlsplit(page), urlsplit(link)
    same = (index.scheme, _host(index)) == (file.scheme, _host(file))
    return file._replace(netloc=index.netloc).geturl() if same and not file.username else link


def _host(url: SplitResult) -> str:
    usual_port = {"http": ":80", "https": ":443"}.get(url.scheme, "")
    return url.netloc.rpartition("@")[2].lower().removesuffix(usual_port)


@dataclass(frozen=True)
class PipSettings:
    values: dict[str, str]

    @classmethod
    def read(cls) -> "PipSettings":
        """pip's files and PIP_* variables, merged as pip merges them."""
        listed = dict(line.split("=", 1) for line in pip("config", "list").decode().splitlines())
        return cls(
            {
                key.removeprefix(section): ast.literal_eval(value)
                for section in ("global.", "install.", "download.", ":env:.")
                for key, value in listed.items()
                if key.startswith(section)
            }
        )

    def pages(self, project: str) -> Iterator[str]:
        yield from self.values.get("find-links", "").split()
        if self.values.get("no-index", "0").lower() in ("0", "false", "no", "off", ""):
            index = self.values.get("index-url") or PYPI_SIMPLE_ENDPOINT
            for url in (index, *self.values.get("extra-index-url", "").split()):
                yield f"{url.rstrip('/')}/{canonicalize_name(project)}/"

    def session(self, page: str) -> requests.Session:
        session, url = _session(), urlsplit(page)
        hosts = {url.hostname, url.netloc.rpartition("@")[2]}
        if hosts & set(self.values.get("trusted-host", "").split()):
            session.verify = False
        elif "cert" in self.values:
            session.verify = self.values["cert"]
        session.cert = self.values.get("client-cert")
        if proxy := self.values.get("proxy"):
            session.proxies = {"http": proxy, "https": proxy}
        return session


def _session() -> requests.Session:
    session = requests.Session()
    retry = Retry(total=3, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504))
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _get(session: requests.Session, url: str) -> requests.Response:
    # Left to itself, requests lets the environment overrule the session's settings.
    response = session.get(
        url,
        stream=True,
        timeout=TIMEOUT_S,
        verify=session.verify,
        proxies=dict(session.proxies),
        headers={"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "identity"},
    )
    response.raise_for_status()
    return response


def _packages(session: requests.Session, page: str, project: str) -> list[DistributionPackage]:
    if path := local_path(page):
        path = path.expanduser().absolute()
        if (path / "index.html").is_file():
            path /= "index.html"
        if path.is_file():
            return ProjectPage.from_html(project, path.read_bytes(), path.as_uri()).packages
        links = "".join(f'<a href="{file.as_uri()}">{file.name}</a>' for file in path.glob("*"))
        return ProjectPage.from_html(project, links).packages
    try:
        response = _get(session, page)
        return ProjectPage.from_html(project, response.content, response.url).packages
    except requests.RequestException as error:
        raise SourceError(f"{page} cannot be read: {error}") from error


def _is(package: DistributionPackage, project: str, version: str) -> bool:
    return (
        package.package_type == "sdist"
        and canonicalize_name(package.project or "") == canonicalize_name(project)
        and canonicalize_version(package.version or "") == canonicalize_version(version)
    )


def _obtain(session: requests.Session, location: str, sha256: str, room: Path) -> Path:
    path = local_path(location)
    if path is None:
        path = room / "download"
        try:
            with _get(session, location) as response, path.open("wb") as stream:
                for chunk in response.iter_content(CHUNK):
                    stream.write(chunk)
        except requests.RequestException as error:
            raise SourceError(f"{location} cannot be downloaded: {error}") from error
    elif not path.is_file():
        raise SourceError(f"{path} does not exist")
    if (found := sha256_of_file(path)) != sha256:
        raise SourceError(f"{location} has sha256 {found}, not {sha256}. Check the pin")
    return path
