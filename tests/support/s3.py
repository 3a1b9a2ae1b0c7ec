"""A real S3 server."""

import json
import secrets
import subprocess

import boto3
import botocore.config
import botocore.exceptions

from tests.support.machine import eventually, free_port

BUCKET = "thrice"


class SeaweedFS:
    def __init__(self, program, folder, address="127.0.0.1"):
        self._folder, secret, port = folder, secrets.token_hex(8), free_port()
        identity = {
            "name": "test",
            "credentials": [{"accessKey": "test", "secretKey": secret}],
            "actions": ["Admin", "Read", "List", "Write"],
        }
        (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"-{service}.port{grpc}={free_port()}"
            for service in ("master", "volume", "filer")
            for grpc in ("", ".grpc")
        ]
        self._command = [
            *(program, "server", f"-dir={folder}", f"-ip={address}", f"-ip.bind={address}", *ports),
            *("-s3", f"-s3.config={folder}/keys.json", f"-s3.port={port}", "-s3.port.iceberg=0"),
            *(f"-s3.port.grpc={free_port()}", "-master.volumeSizeLimitMB=1024", "-volume.max=100"),
            "-master.telemetry=false",
        ]
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{address}:{port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id="test",
            aws_secret_access_key=secret,
            region_name="us-east-1",
            config=botocore.config.Config(retries={"total_max_attempts": 1}),
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdout=log, stderr=log
            )
        eventually(self._takes_writes)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def new_store(self):
        return f"s3://{BUCKET}/{secrets.token_hex(4)}"

    def _takes_writes(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
        try:
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=BUCKET)
            return self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"x" * 5000)
        except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            return False
