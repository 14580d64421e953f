"""Lets Schemathesis send the bodies that are raw bytes."""

import schemathesis

schemathesis.serializer.alias(["application/zip", "application/x-tar"], "application/octet-stream")
