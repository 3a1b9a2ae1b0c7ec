"""A store in an S3 bucket. Credentials and the endpoint come from boto3's usual settings."""

import io
import mimetypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, TYPE_CHECKING, cast

import boto3
import urllib3
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config

from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.store.backend import Entry, MissingKeyError
from thrice.results.support.text import MIB

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

PART_SIZE = 8 * MIB

_TRANSIENT = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    urllib3.exceptions.HTTPError,
)


def _client() -> "S3Client":
    session = boto3.Session()
    config = Config(
        retries={"mode": "standard", "max_attempts": 3}, connect_timeout=5, max_pool_connections=16
    )
    client = session.client("s3", config=config)
    if client.meta.endpoint_url.endswith(".amazonaws.com"):
        return client
    # Several compatible stores reject the checksums that boto3 sends by default.
    plain = Config(
        request_checksum_calculation="when_required", response_checksum_validation="when_required"
    )
    return session.client("s3", config=config.merge(plain))


class S3Backend:
    def __init__(self, url: str) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        if not self._bucket:
            raise ThriceError(f"{url} names no bucket. Write s3://bucket/prefix.")
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        try:
            self._s3 = _client()
        except (exceptions.BotoCoreError, ValueError) as error:
            raise ThriceError(f"{url}: the AWS settings are not usable: {error}.") from error
        self._transfer = TransferConfig(
            multipart_threshold=PART_SIZE, multipart_chunksize=PART_SIZE, max_concurrency=3
        )
        # Parts read from a stream wait in memory; the default lets ten of them pile up.
        self._transfer.max_in_memory_upload_chunks = 3

    @property
    def location(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}".rstrip("/")

    def put(self, key: str, content: IO[bytes]) -> None:
        # Without its type, a browser downloads a report's page instead of showing it.
        kind = {"ContentType": mimetypes.guess_type(key)[0] or "application/octet-stream"}
        with self._translated(key):
            self._s3.upload_fileobj(
                content, self._bucket, self._prefix + key, kind, Config=self._transfer
            )

    def create(self, key: str, content: bytes) -> bool:
        with self._translated(key):
            try:
                self._s3.put_object(
                    Bucket=self._bucket, Key=self._prefix + key, Body=content, IfNoneMatch="*"
                )
            except exceptions.ClientError as error:
                if _status(error) == 412:
                    return False
                if _status(error) != 501:
                    raise
                # A store without conditional writes: as near as it can get.
                if self.exists(key):
                    return False
                self.put(key, io.BytesIO(content))
        return True

    @contextmanager
    def open(self, key: str) -> Iterator[IO[bytes]]:
        with self._translated(key):
            body = self._s3.get_object(Bucket=self._bucket, Key=self._prefix + key)["Body"]
            with closing(body):
                yield cast(IO[bytes], body)

    def read(self, key: str) -> bytes:
        with self.open(key) as stream:
            return stream.read()

    def exists(self, key: str) -> bool:
        try:
            with self._translated(key):
                self._s3.head_object(Bucket=self._bucket, Key=self._prefix + key)
        except MissingKeyError:
            return False
        return True

    def entries(self, folder: str) -> Iterator[Entry]:
        with self._translated(folder):
            for page in self._s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/" if folder else self._prefix
            ):
                for item in page.get("Contents", ()):
                    if not item["Key"].endswith("/"):
                        key = item["Key"].removeprefix(self._prefix)
                        yield Entry(key, item["Size"], item["LastModified"].timestamp())

    def folders(self, folder: str) -> list[str]:
        with self._translated(folder):
            pages = self._s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/", Delimiter="/"
            )
            found = [item["Prefix"] for page in pages for item in page.get("CommonPrefixes", ())]
        return sorted(prefix.rstrip("/").rpartition("/")[2] for prefix in found)

    def delete(self, key: str) -> None:
        with self._translated(key):
            self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    def drop_unfinished_writes(self) -> None:
        with self._translated("blobs"):
            for page in self._s3.get_paginator("list_multipart_uploads").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}blobs/"
            ):
                for upload in page.get("Uploads", ()):
                    self._s3.abort_multipart_upload(
                        Bucket=self._bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                    )

    @contextmanager
    def _translated(self, key: str) -> Iterator[None]:
        try:
            yield
        except exceptions.ClientError as error:
            raise self._refusal(key, error) from error
        except _TRANSIENT as error:
            raise StoreUnavailableError(f"{self.location} did not answer: {error}") from error
        except exceptions.NoCredentialsError as error:
            raise ThriceError(
                f"{self.location}: no AWS credentials were found. "
                "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            ) from error
        except exceptions.BotoCoreError as error:
            raise ThriceError(f"{self.location}: {error}") from error

    def _refusal(self, key: str, error: exceptions.ClientError) -> ThriceError:
        code, status = error.response.get("Error", {}).get("Code", ""), _status(error)
        if code == "NoSuchBucket":
            return ThriceError(f'The bucket "{self._bucket}" does not exist. Create it first.')
        if status >= 500 or status in (408, 409, 429) or code in ("NoSuchUpload", "RequestTimeout"):
            return StoreUnavailableError(f"{self.location} is not working: {code}.")
        if status == 404:
            return MissingKeyError(f"{self.location}/{key} is missing.")
        if status in (401, 403) or "Token" in code:
            return ThriceError(
                f"{self.location} refused the credentials ({code}). Check the AWS keys or role, "
                "and that they may read, write, list and delete under this prefix."
            )
        return ThriceError(f"{self.location}: {error}")


def _status(error: exceptions.ClientError) -> int:
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
