"""For an adapter whose tables may lie on a user's store."""

import os
from typing import NamedTuple

# The schemes of S3, Azure and Google Cloud Storage in the Rust crate `object_store`, which reads the environment itself.
CLOUDS = ["s3", "s3a", "az", "abfs", "abfss", "gs"]


class S3Settings(NamedTuple):
    endpoint: str | None
    region: str
    key: str | None
    secret: str | None
    token: str | None


def s3_settings() -> S3Settings:
    """Those of deltacheck's own client. Without a region, some engines would ask Amazon for the bucket's."""
    get = os.environ.get
    return S3Settings(
        endpoint=get("AWS_ENDPOINT_URL") or get("AWS_ENDPOINT"),
        region=get("AWS_REGION") or get("AWS_DEFAULT_REGION") or "us-east-1",
        key=get("AWS_ACCESS_KEY_ID"),
        secret=get("AWS_SECRET_ACCESS_KEY"),
        token=get("AWS_SESSION_TOKEN"),
    )
