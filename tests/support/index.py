"""A package index on loopback that asks for a login, with packages that the tests make up."""

import base64
import hashlib
import http.server
import io
import json
import os
import secrets
import ssl
import subprocess
import tarfile
import threading
import zipfile
from contextlib import contextmanager


def _metadata(name, version, needs):
    lines = [f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n"]
    return "".join(lines + [f"Requires-Dist: {it}\n" for it in needs])


class Index:
    def __init__(self):
        self.password, self.files, self.asked = secrets.token_hex(8), {}, []

    def wheel(self, name, version, needs=(), day="2024-01-01", tag="py3-none-any"):
        about, packed = f"{name}-{version}.dist-info", io.BytesIO()
        with zipfile.ZipFile(packed, "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}\ndef main(): print(VERSION)\n")
            wheel.writestr(f"{about}/METADATA", _metadata(name, version, needs))
            wheel.writestr(
                f"{about}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
            )
            wheel.writestr(f"{about}/entry_points.txt", f"[console_scripts]\n{name}={name}:main\n")
            wheel.writestr(f"{about}/RECORD", "")
        self.files[f"{name}-{version}-{tag}.whl"] = (packed.getvalue(), day)

    def sdist(self, name, version, files, needs=(), day="2024-01-01"):
        """Returns its hash."""
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for path, text in {"PKG-INFO": _metadata(name, version, needs), **files}.items():
                member = tarfile.TarInfo(f"{name}-{version}/{path}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
        self.files[f"{name}-{version}.tar.gz"] = (packed.getvalue(), day)
        return hashlib.sha256(packed.getvalue()).hexdigest()

    def answer(self, path):
        _, folder, name = path.rstrip("/").split("/")
        if folder == "files":
            return "application/octet-stream", self.files[name][0]
        files = [
            {
                "filename": file,
                "url": f"/files/{file}",
                "hashes": {"sha256": hashlib.sha256(content).hexdigest()},
                "upload-time": f"{day}T12:00:00Z",
            }
            for file, (content, day) in self.files.items()
            if file.startswith(f"{name}-")
        ]
        page = {"meta": {"api-version": "1.0"}, "name": name, "files": files}
        return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        index = self.server.index
        login = base64.b64encode(f"team:{index.password}".encode()).decode()
        is_known = self.headers["Authorization"] == f"Basic {login}"
        kind, content = index.answer(self.path) if is_known else ("text/plain", b"")
        index.asked.append(self.path)
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@contextmanager
def private_index(folder, monkeypatch):
    """pip's settings lead to it alone. Its certificate is its own, so that is needed too."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    about = "-subj /CN=index -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    command = [*request.split(), *about.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.index = index = Index()
        for name in [it for it in os.environ if it.startswith(("PIP_", "UV_"))]:
            monkeypatch.delenv(name)
        for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):  # these would overrule pip's own
            monkeypatch.delenv(name, raising=False)
        index.url = f"https://team:{index.password}@127.0.0.1:{server.server_port}/simple"
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("UV_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("UV_CACHE_DIR", str(folder / "uv"))
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        monkeypatch.setenv("PIP_CERT", str(certificate))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield index
        finally:
            server.shutdown()
