"""Tests what the app refuses, on loopback."""

import json
import pickle

import psutil
import pytest

from tests.helpers import curves
from tests.served import quick_workspace, served

pytestmark = pytest.mark.slow

TABLE = curves().to_csv(index=False).encode()
SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "outside.csv").write_bytes(TABLE.replace(b"Na2SO4", b"PRIVATE"))
    (folder / "outside.yml").write_text("data: {path: outside.csv}\ntargets: y\n")
    with served(quick_workspace(folder / "workspace")) as running:
        yield running


def files_around(app):
    return {file: file.read_bytes() for file in app.root.parent.rglob("*") if file.is_file()}


def test_it_listens_on_loopback_alone(app):
    listening = [
        connection
        for connection in psutil.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert [
        connection.laddr.ip for connection in listening if connection.laddr.port == app.port
    ] == ["127.0.0.1"]


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=%C3%A9", "/static/app.js", "/table"])
def test_every_address_needs_the_token(app, path):
    status, text, _ = app.ask(path)
    assert status == 403
    assert app.token not in text


@pytest.mark.parametrize("upgrade", [{}, SOCKET], ids=["page", "socket"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "lab.invalid"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://lab.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(app, headers, upgrade):
    before = files_around(app)
    assert app.ask(app.path(""), headers | upgrade)[0] == 403
    assert app.ask(app.path("example"), headers, {"example": "mfc_power"})[0] == 403
    assert files_around(app) == before


def test_its_own_origin_is_served_and_no_page_may_ask_elsewhere(app):
    status, _, headers = app.ask(app.path(""), {"Origin": app.origin})
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert app.ask(app.path(""), SOCKET)[0] != 101


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.pkl", pickle.dumps([1])),
        ("model.pkl.gz", b""),
        ("study.yml", b"compute: {scheduler: 'tcp://127.0.0.1:1'}"),
    ],
)
def test_only_tables_are_taken(app, name, content):
    before = files_around(app)
    assert "is not a table" in app.upload(app.path("drop"), {name: content})[1]
    assert files_around(app) == before


def test_a_study_under_a_tables_name_is_never_opened_as_one(app):
    app.upload(app.path("drop"), {"notes.txt": b"targets: y\ndata: {path: notes.txt}"})
    assert "There is no study file" in app.ask(app.path("run", study="lab/notes/notes.txt"))[1]


@pytest.mark.parametrize("name", ["../../../up.csv", "..\\\\..\\\\up.csv", "C:up.csv"])
def test_a_files_name_cannot_lead_out_of_its_folder(app, name):
    before = files_around(app)
    assert app.upload(app.path("drop"), {name: TABLE})[0] == 303
    (new,) = files_around(app).keys() - before.keys()
    assert (new.name, new.parent.parent) == ("up.csv", app.root / "lab")


@pytest.mark.parametrize(
    "settings",
    [
        {"data": {"path": "../outside.csv"}},
        {"data": {"path": "link.csv"}},
        {"output_dir": "../results"},
        {"optimization": {"candidates": "../outside.csv"}},
    ],
    ids=["table", "link", "output_dir", "candidates"],
)
def test_a_study_that_reaches_outside_is_neither_shown_nor_run(app, settings):
    (app.root / "inside.csv").write_bytes(TABLE)
    (app.root / "link.csv").unlink(missing_ok=True)
    (app.root / "link.csv").symlink_to(app.root.parent / "outside.csv")
    usual = {"data": {"path": "inside.csv"}, "targets": "y"}
    (app.root / "reaching.yml").write_text(json.dumps(usual | settings))
    for page, form in [("table", None), ("run", {}), ("download", None)]:
        text = app.ask(app.path(page, study="reaching.yml", what="sheet"), form=form)[1]
        assert "lies outside the workspace" in text
        assert "PRIVATE" not in text
    assert not (app.root.parent / "results").exists()


def test_an_address_cannot_name_a_file_outside(app):
    for path in [app.path("table", study="../outside.yml"), app.path("results", folder="..")]:
        assert "lies outside the workspace" in app.ask(path)[1]
    assert app.ask(app.path("static/../guard.py"))[0] == 404


def test_an_answer_cannot_carry_other_settings(app):
    study = app.ask(app.path("example"), form={"example": "mfc_voltage"})[2]["Location"]
    before = files_around(app)
    line = "compute: {scheduler: 'tcp://127.0.0.1:1'}"
    assert app.ask(study.replace("/table", "/answer"), form={"line": line})[0] == 303
    assert files_around(app) == before


def test_an_upload_beyond_the_limit_is_refused_unread(app):
    status, text, _ = app.ask(app.path("drop"), {"Content-Length": str(10**9)}, body=b"")
    assert (status, text[:19]) == (413, "The limit is 200 MB")


def test_outside_a_workspace_it_makes_one(tmp_path):
    with served(tmp_path) as running:
        assert running.root == tmp_path / "redoxlab-workspace"
        assert "Plan a design" in running.ask(running.path(""))[1]
