import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from redoxlab.errors import StudyError
from redoxlab.study import Download
from redoxlab.tables.files.opening import download_file, open_file

CONTENT = b"a,y\n1,2\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """Runs a loopback server, and yields its address and the paths that it was asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path == "/table.csv" else 404)
            self.end_headers()
            self.wfile.write(CONTENT)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_a_table_is_downloaded_once(server, tmp_path):
    address, asked = server
    download = Download(url=f"{address}/table.csv", sha256=SHA256)
    assert [download_file(download, tmp_path).content for _ in range(2)] == [CONTENT] * 2
    assert asked == ["/table.csv"]


@pytest.mark.parametrize(
    ("path", "sha256", "why"), [("table.csv", "0" * 64, "SHA-256"), ("gone.csv", SHA256, "404")]
)
def test_a_failed_download_keeps_nothing_and_offers_data_path(server, tmp_path, path, sha256, why):
    with pytest.raises(StudyError, match=rf"{why}.*data\.path"):
        download_file(Download(url=f"{server[0]}/{path}", sha256=sha256), tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_file_is_named_with_its_nearest_match(tmp_path):
    (tmp_path / "results.csv").touch()
    with pytest.raises(StudyError, match=r"no file .*reslts.csv. Did you mean 'results.csv'"):
        open_file(tmp_path / "reslts.csv")
