"""Fetching an archive by URL, or a source distribution from where pip would look.

pip itself cannot be used: `pip download` runs a source distribution's build code.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, canonicalize_version
from packaging.version import InvalidVersion, Version
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, ProjectPage
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from thrice.corpus.files import release_of
from thrice.corpus.requirements import version_in
from thrice.corpus.tree import SourceError
from thrice.results.records.blobs import CHUNK
from thrice.results.support.disk import sha256_of_file
from thrice.results.support.indexes import pip_settings
from thrice.results.support.locations import local_path

TIMEOUT_S = 60
# Only an index's JSON pages say when a file was uploaded.
_JSON_PAGE = "application/vnd.pypi.simple.v1+json"
_ACCEPTED = f"{_JSON_PAGE}, text/html;q=0.5, */*;q=0.1"


def obtain_archive(location: str, sha256: str, room: Path) -> Path:
    return _obtain(_session(), location, sha256, room)


def sha256_of_archive(location: str) -> str:
    with tempfile.TemporaryDirectory() as room:
        return sha256_of_file(_fetched(_session(), location, Path(room)))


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


def newest_sdist(wanted: Requirement, as_of: datetime | None) -> tuple[str, str]:
    """The newest release that has a source distribution, as name==version, and that file's hash."""
    settings, problems = PipSettings.read(), []
    found: dict[Version, tuple[str, DistributionPackage]] = {}
    for page in settings.pages(wanted.name):
        try:
            packages = _packages(settings.session(page), page, wanted.name)
        except SourceError as error:
            problems.append(str(error))
            continue
        for package in packages:
            if version := _candidate(package, wanted, as_of):
                found.setdefault(version, (page, package))
    if not (version := max(wanted.specifier.filter(found), default=None)):
        when = f" as of {as_of:%Y-%m-%d}" if as_of else ""
        lacking = f"no source distribution of {wanted} was found{when}"
        raise SourceError("; ".join([lacking, *problems]))
    page, package = found[version]
    if not (sha256 := package.digests.get("sha256")):
        with tempfile.TemporaryDirectory() as room:
            location = _with_login_of(page, package.url)
            sha256 = sha256_of_file(_fetched(settings.session(page), location, Path(room)))
    return f"{wanted.name}=={version}", sha256


def _candidate(
    package: DistributionPackage, wanted: Requirement, as_of: datetime | None
) -> Version | None:
    if not _is(package, wanted.name, package.version or ""):
        return None
    try:
        version = Version(package.version or "")
    except InvalidVersion:
        return None
    if version_in(wanted):
        return version
    if as_of and not package.upload_time:
        raise SourceError(
            f"the index does not say when {package.filename} was published. Leave out --as-of"
        )
    is_later = as_of and package.upload_time and package.upload_time > as_of
    return None if is_later or package.is_yanked else version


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
        return cls(pip_settings())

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
        headers={"Accept": _ACCEPTED, "Accept-Encoding": "identity"},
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
        if response.headers.get("Content-Type", "").startswith(_JSON_PAGE):
            return ProjectPage.from_json_data(response.json(), response.url).packages
        return ProjectPage.from_html(project, response.content, response.url).packages
    except (requests.RequestException, ValueError) as error:
        raise SourceError(f"{page} cannot be read: {error}") from error


def _is(package: DistributionPackage, project: str, version: str) -> bool:
    return (
        package.package_type == "sdist"
        and canonicalize_name(package.project or "") == canonicalize_name(project)
        and canonicalize_version(package.version or "") == canonicalize_version(version)
    )


def _fetched(session: requests.Session, location: str, room: Path) -> Path:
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
    return path


def _obtain(session: requests.Session, location: str, sha256: str, room: Path) -> Path:
    path = _fetched(session, location, room)
    if (found := sha256_of_file(path)) != sha256:
        raise SourceError(f"{location} has sha256 {found}, not {sha256}. Check the pin")
    return path
