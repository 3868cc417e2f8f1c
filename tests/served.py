"""Runs `redoxlab app` as a process of its own, on loopback."""

import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from redoxlab.project.workspace import make_workspace
from tests.helpers import quick

QUICKLY = {
    "modelling": quick("quadratic", "linear", "gaussian_process") | {"forms": ["plain", "rate"]},
    "optimization": {"swarm": {"iterations": 10}},
    "reporting": {"surfaces": 0, "shap_rows": 20},
    "compute": {"workers": 1},
}


def quick_workspace(folder):
    """Makes a workspace with small models as the user's own defaults."""
    make_workspace(folder)
    (folder / "conf/local/parameters.yml").write_text(json.dumps(QUICKLY))
    return folder


class Served:
    def __init__(self, root, address):
        self.root, self.address, parts = root, address, urlsplit(address)
        self.origin, self.port = f"http://{parts.netloc}", parts.port
        self.token = parts.query.removeprefix("token=")

    def path(self, page, **query):
        return f"/{page}?{urlencode({'token': self.token} | query)}"

    def ask(self, path, headers=(), form=None, body=None):
        """Returns the status, the text and the headers. A redirect is not followed."""
        headers = dict(headers)
        if form is not None:
            body = urlencode(form, doseq=True)
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as line:
            line.request("GET" if body is None else "POST", path, body, headers)
            answer = line.getresponse()
            return answer.status, answer.read().decode(errors="replace"), answer.headers

    def fetch(self, path):
        """Returns the content of a download."""
        with build_opener(ProxyHandler({})).open(self.origin + path, timeout=120) as answer:
            assert "attachment" in answer.headers.get("Content-Disposition", ""), answer.read()
            return answer.read()

    def upload(self, path, files):
        head = '--cut\r\nContent-Disposition: form-data; name="tables"; filename="{}"\r\n\r\n'
        parts = [head.format(name).encode() + content + b"\r\n" for name, content in files.items()]
        body = b"".join(parts) + b"--cut--\r\n"
        return self.ask(path, {"Content-Type": "multipart/form-data; boundary=cut"}, body=body)

    @staticmethod
    def query_of(address):
        return dict(parse_qsl(urlsplit(address).query))


@contextmanager
def served(
    folder, command=(sys.executable, "-m", "redoxlab"), environment=None, arguments=("app",)
):
    with subprocess.Popen(
        [*command, *arguments, "--no-browser"],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell makes its background jobs deaf to Ctrl-C, and their children inherit that.
        preexec_fn=None
        if os.name == "nt"
        else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            first, second, _ = (process.stdout.readline().strip() for _ in range(3))
            assert second.startswith("Open http://127.0.0.1:"), first + second
            yield Served(type(folder)(first.removeprefix("Workspace: ")), second.split()[1])
        finally:
            process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            printed = process.communicate(timeout=30)[0]
        assert all("model was rebuilt" in line for line in printed.splitlines()), printed[-3000:]
