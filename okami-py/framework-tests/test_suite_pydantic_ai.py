"""pydantic-ai's conformance suite.

It skips `test_concurrent_first_use_shares_one_environment`, which is for a backend that makes its
environment at first use. A workspace's folder is there from the start.
"""

import shutil

import pytest
from pydantic_ai.workspaces.conformance import WorkspaceBackendSuite

import okami
from okami.integrations.pydantic_ai import OkamiBackend


class TestOkamiBackend(WorkspaceBackendSuite):
    @pytest.fixture
    def backend(self, anywhere):
        return OkamiBackend(anywhere)

    @pytest.fixture
    def destructive_backend(self, anywhere):
        return lambda: OkamiBackend(anywhere)

    @pytest.fixture
    def attach_backend(self, anywhere):
        # Another host's handle. It is opened now, since one case removes the folder first.
        other = okami.Workspace.discover(anywhere.address or anywhere.root)
        return lambda ref: OkamiBackend(other)

    @pytest.fixture
    def destroy_environment(self, far):
        async def destroy(backend):
            shutil.rmtree(far.real_folder(backend.workspace))

        return destroy
