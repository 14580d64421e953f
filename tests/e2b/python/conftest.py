"""The acceptance tests in crates/sablon start a Sablon, and run these against it."""

import os

import e2b
import pytest
from sdks import USED, Driven, unused

# Without these, an SDK would call E2B's own hosts.
for name in ["E2B_API_URL", "E2B_SANDBOX_URL"]:
    assert os.environ[name].startswith("http://127.0.0.1:"), name


def pytest_addoption(parser):
    parser.addoption("--sdk", choices=["Sandbox", "AsyncSandbox"], default="Sandbox")
    parser.addoption("--every-method", action="store_true", help="fail if one is never called")


@pytest.fixture(scope="session", autouse=True)
def every_method_is_called(request):
    yield
    if request.config.getoption("--every-method"):
        assert len(USED) >= 9, USED
        assert {owner.__name__: unused(owner) for owner in USED if unused(owner)} == {}


@pytest.fixture
def sdk(request):
    yield Driven(getattr(e2b, request.config.getoption("--sdk")))
    for left in e2b.Sandbox.list().next_items():
        e2b.Sandbox.kill(left.sandbox_id)
    for left in e2b.Sandbox.list_snapshots().next_items():
        if left.names != ["small"]:
            e2b.Sandbox.delete_snapshot(left.snapshot_id)


@pytest.fixture
def box(sdk):
    return sdk.create()
