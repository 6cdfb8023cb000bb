import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from curate.annotation.studio.environment import installed, server_variables

DOCS = Path(__file__).parents[2] / "docs" / "annotation.md"
OWNER = {"login": "owner@example.org", "password": "a-test-password", "project": None}
LEGACY_TOKEN = "1234567890" * 4


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port, process):
    while process.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise AssertionError(f"{process.args} ended with {process.returncode}")


@contextmanager
def stock_server(data):
    """Label Studio as it comes, with no guard. Yields its URL."""
    environment, port = installed(), free_port()
    shutil.copyfile(environment.empty_database, data / "label_studio.sqlite3")
    variables = server_variables(data, data / "unused", "", None) | {
        "HOME": str(data),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
        "LABEL_STUDIO_USERNAME": OWNER["login"],
        "LABEL_STUDIO_PASSWORD": OWNER["password"],
        "LABEL_STUDIO_USER_TOKEN": LEGACY_TOKEN,
    }
    command = [
        environment.python.with_name("label-studio"),
        "start",
        "--no-browser",
        "--internal-host",
        "127.0.0.1",
    ]
    with (
        (data / "log").open("w") as log,
        subprocess.Popen(
            [*command, "-p", str(port)], cwd=data, env=variables, stdout=log, stderr=log
        ) as server,
    ):
        try:
            wait_for(port, server)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def documented_proxy(folder, port, upstream):
    """nginx with the server block of the docs, on loopback and with a certificate made here."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not installed")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"
    certificate = f"req -x509 {key} -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = "-keyout privkey.pem -out fullchain.pem"
    subprocess.run(
        ["openssl", *f"{certificate} {files}".split()], cwd=folder, check=True, capture_output=True
    )
    block = re.search(r"```nginx\n(.*?)```", DOCS.read_text("utf-8"), re.S)[1]
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8080", upstream)
    block = block.replace("/etc/letsencrypt/live/label.example.org", str(folder))
    scratch = " ".join(
        f"{use}_temp_path tmp;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {block} }}"
    )
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            wait_for(port, proxy)
            yield ssl.create_default_context(cafile=folder / "fullchain.pem")
        finally:
            proxy.terminate()
