import pickle
import re

import pytest

import okami
from okami._decode import decode
from okami._errors import from_json
from support import REPOSITORY


def test_every_code_of_the_library_has_a_class():
    source = (REPOSITORY / "okami-error/src/lib.rs").read_text()
    codes = dict(re.findall(r'ErrorCode::(\w+) => "(\w+)"', source))
    assert len(codes) >= 16
    assert {name: getattr(okami, name).code for name in codes} == codes


def test_an_error_survives_pickling(agent):
    with pytest.raises(okami.Error) as refusal:
        agent.check("cat .env")
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (type(copy), copy.to_dict()) == (okami.PolicyDenied, refusal.value.to_dict())


@pytest.mark.parametrize("timeout", [-1, float("nan"), float("-inf"), "soon", True])
def test_a_bad_time_is_named_and_starts_nothing(agent, timeout):
    with pytest.raises(
        okami.InvalidArgument, match="^timeout( is .* seconds|: it is not a number)"
    ):
        agent.run("true", timeout)
    assert agent.list().processes == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cmd": 5}, "cmd is 5; start needs a string"),
        ({"cmd": b"true"}, "type bytes"),
        ({"cmd": "\udcff"}, "not valid"),
        ({"cmd": "a\0b"}, "NUL"),
        ({"cmd": "true", "env": {"A": 1}}, "env is .*; start needs an object of strings"),
        ({"cmd": "true", "notify": "yes"}, "notify is text; start needs true or false"),
        ({"cmd": "true", "cols": -1}, "cols is -1"),
        ({"cmd": "true", "watch": ["("]}, "watch"),
    ],
)
def test_a_bad_argument_is_explained(agent, arguments, message):
    with pytest.raises(okami.InvalidArgument, match=message):
        agent.start(**arguments)


def test_a_list_that_holds_itself_is_refused(agent):
    words = []
    words.append(words)
    with pytest.raises(okami.InvalidArgument, match="cmd: it is nested too deeply"):
        agent.start(words)


def test_a_stalled_write_says_how_much_was_written(agent):
    job = agent.start("stty raw -echo; echo ready; sleep 300", interactive=True)
    job.wait(pattern="ready")
    with pytest.raises(okami.Io) as failure:
        job.write("x" * 500_000)
    assert 0 < failure.value.written < 500_000


def test_an_explicit_keeper_comes_before_the_variable_and_that_before_the_wheels(monkeypatch):
    monkeypatch.setenv("OKAMI_KEEPER", "no-such-variable")
    with pytest.raises(okami.Io, match="no-such-variable"):
        okami.Workspace().start("true")
    with pytest.raises(okami.Io, match="no-such-argument"):
        okami.Workspace(keeper="no-such-argument").start("true")


def test_fields_and_codes_of_a_later_library_are_tolerated():
    at = "2027-01-04T09:30:00.123456789Z"
    event = decode(okami.Event, {"kind": "new", "id": "a", "at": at, "cursor": "1", "more": [{}]})
    assert (event.kind, event.at.microsecond) == ("new", 123456)
    assert from_json('{"code": "new", "message": "text"}').code == "new"


def test_an_argument_of_the_wrong_type_is_not_repeated(agent):
    with pytest.raises(okami.InvalidArgument, match="env is text; run needs an object") as raised:
        agent.run("true", env="TOKEN=made-up-value")
    assert "made-up" not in str(raised.value)
