import pytest

from munseo.converters.handlers import handle
from munseo.tasks.context import Attempt, Context
from munseo.tasks.policy import Policy


@pytest.fixture
def calls():
    return []


@pytest.fixture
def context(calls, tmp_path, monkeypatch):
    """The real handlers, in this process, with each call noted in `calls`."""
    monkeypatch.chdir(tmp_path)

    def run(call, data):
        calls.append(call)
        return handle(call, data)

    return Context(Policy(), None, run, Attempt())
