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
    def backend(self, person):
        return OkamiBackend(person)

    @pytest.fixture
    def destructive_backend(self, person):
        return lambda: OkamiBackend(person)

    @pytest.fixture
    def attach_backend(self, person):
        # Another host's handle. It is opened now, since one case removes the folder first.
        other = okami.Workspace(person.root)
        return lambda ref: OkamiBackend(other)

    @pytest.fixture
    def destroy_environment(self):
        async def destroy(backend):
            shutil.rmtree(backend.ref.id)

        return destroy
