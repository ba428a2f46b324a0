"""langchain-tests' conformance suite for deepagents' sandboxes."""

import tempfile
from pathlib import Path

import pytest
from langchain_tests.integration_tests import SandboxIntegrationTests

import okami
from okami.integrations.deepagents import OkamiSandbox
from support import kill_all

RELATIVE = "it expects relative paths from `glob`, and deepagents now demands absolute ones"

# The suite lags behind deepagents, whose `BaseSandbox` fails each of these on any backend.
FAILURES = {
    "test_glob": RELATIVE,
    "test_glob_basic_pattern": RELATIVE,
    "test_glob_hidden_files_explicitly": RELATIVE,
    "test_glob_with_character_class": RELATIVE,
    "test_glob_with_question_mark": RELATIVE,
    "test_glob_with_directories": "deepagents' `glob` now gives only files",
    "test_write_existing_file_fails": "deepagents now tells its model that a write replaces a file",
}


@pytest.fixture(autouse=True)
def expect_known_failures(request):
    if reason := FAILURES.get(request.node.originalname):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


@pytest.fixture(scope="module", params=["local", "remote"])
def workspace(request, far):
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
        workspace = okami.Workspace(folder) if request.param == "local" else far.open("deepagents")
        yield workspace
        kill_all(workspace)


class TestOkamiSandbox(SandboxIntegrationTests):
    @pytest.fixture(scope="class")
    def sandbox(self, workspace):
        type(self).sandbox_root_dir = str(workspace.root)
        return OkamiSandbox(workspace)
