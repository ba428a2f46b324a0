import os
from pathlib import Path

import pytest
from cluster import address, run, start_pod


def pytest_configure():
    if not Path(os.environ.get("KUBECONFIG", "")).parent.name.startswith("okami-node."):
        raise pytest.UsageError("these tests create pods, so run them by scripts/test-kubernetes")


@pytest.fixture(scope="session")
def pod():
    """A pod in which Okami is installed."""
    run("okami", "install", address(start_pod("installed")))
    return "installed"
