"""Inspect's conformance suite."""

import pytest
from inspect_ai.util import SandboxUserUnsupportedError
from inspect_ai.util._sandbox.self_check import *

from okami.integrations.inspect_ai import OkamiSandboxEnvironment

AS_ANOTHER_USER = ("test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user")


@pytest.fixture
def sandbox_env(request, anywhere):
    if request.node.originalname in AS_ANOTHER_USER:
        reason = "it adds a user and switches to it, and a confined job may do neither"
        failure = pytest.mark.xfail(reason=reason, raises=SandboxUserUnsupportedError, strict=True)
        request.applymarker(failure)
    return OkamiSandboxEnvironment(anywhere)
