"""`explore` in a script: from a shell, under %run and in Spyder's console, and how Ctrl-C ends the app."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from driving import APP, PATIENCE, ROOT
from nbclient import NotebookClient
from websockets.sync.client import connect

from lpdg_viz.history.packing import unpack

OPENING = "from lpdg_viz import *\nmrf = example('triangle').mrf\n"
WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def new_tab(port):
    """Yields the tab's token, and the title on show."""
    with connect(f"ws://127.0.0.1:{port}/_lpdg/socket/explore", proxy=None, open_timeout=PATIENCE) as tab:
        tab.send(json.dumps({"token": "", "load": secrets.token_hex(), "isReload": False}))
        token = tab.recv()
        tab.send(json.dumps({"do": "arrive", "query": "", "isLink": True}))
        tab.send("ready")
        index, _, blocks = tab.recv(PATIENCE).partition(b"\n")
        yield token, unpack(blocks[: json.loads(index)["scene"]])[0]["title"]


@pytest.fixture
def start(tmp_path):
    processes = []

    def start_process(*words):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        streams["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        processes.append(subprocess.Popen([*map(str, words)], cwd=tmp_path, env=environment, **streams))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.communicate()


def await_address(process):
    assert any("lpdg-viz is at" in line for line in process.stdout), process.stderr.read()


@pytest.mark.slow
def test_ctrl_c_ends_explore_quietly_and_the_script_can_explore_again(start, port):
    loop = f"for title in 'AB':\n    explore(Problem(title, mrf), port={port}, open_browser=False)\nprint('done')"
    process = start(sys.executable, "-c", OPENING + loop)
    for wanted in "AB":
        await_address(process)
        with new_tab(port) as (_, title):
            assert title == wanted
            process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in errors and output.endswith("done\n") and process.returncode == 0


@pytest.mark.slow
def test_a_second_ctrl_c_is_quiet_too(start, port):
    process = start(sys.executable, "-c", f"{OPENING}explore(mrf, port={port}, open_browser=False)")
    await_address(process)
    with new_tab(port):
        process.send_signal(signal.SIGINT)
        time.sleep(0.05)  # so that it is a second signal, within the 0.1 s that any shutdown takes
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]


@pytest.mark.slow
def test_ctrl_c_ends_the_app_quietly_during_a_download(start, port, tmp_path):
    (plugin := tmp_path / "slow.py").write_text(
        "import time\nfrom lpdg_viz.exports import EXPORTS\nfrom lpdg_viz.slices import tracked\n"
        "def make(request):\n    print('exporting', flush=True)\n"
        "    for _ in tracked('waiting', range(6000)):\n        time.sleep(0.01)\n"
        "    print('finished', flush=True)\n"
        "EXPORTS['trace.csv'] = EXPORTS['trace.csv']._replace(make=make)\n"
    )
    process = start(*APP, port, "--plugin", plugin)
    await_address(process)
    with new_tab(port) as (token, _), socket.create_connection(("127.0.0.1", port)) as second:
        request = f"GET /_lpdg/download/trace.csv HTTP/1.1\r\nHost: localhost\r\nlpdg-token: {token}\r\n\r\n".encode()
        # The second export can begin only if leaving has ended the first.
        with socket.create_connection(("127.0.0.1", port)) as first:
            first.sendall(request)
            assert process.stdout.readline() == "exporting\n"
        second.sendall(request)
        assert process.stdout.readline() == "exporting\n"
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=PATIENCE)
        assert "finished" not in output and "Traceback" not in errors and process.returncode == 130


@pytest.mark.slow
def test_a_kernel_shows_or_serves_what_a_script_explores(tmp_path, port, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (tmp_path / "mine.py").write_text(OPENING + "def main():\n    explore(mrf)\nmain()\n")
    (tmp_path / "served.py").write_text(f"{OPENING}explore(Problem('A', mrf), port={port}, open_browser=False)\n")
    showing = {"%run mine.py": 1, "%run -i mine.py": 1, "%run -m mine": 1, "explore(mrf)": 1, "kept = explore(mrf)": 0}
    spyder = "import sys\nsys.modules['spyder_kernels'] = sys\nexplore(Problem('B', mrf), open_browser=False)"
    serving = {"%run served.py": "A", spyder: "B"}
    cells = [nbformat.v4.new_code_cell(source) for source in [*showing, *serving]]
    client = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=int(PATIENCE))
    with client.setup_kernel(cwd=str(tmp_path)):
        for index, cell in enumerate(cells):
            outputs = client.execute_cell(cell, index).outputs
            assert sum(WIDGET in output.get("data", ()) for output in outputs) == showing.get(cell.source, 0), cell
            if cell.source in serving:
                assert f"is at http://127.0.0.1:{port} " in "".join(output.get("text", "") for output in outputs)
                with new_tab(port) as (_, title):
                    assert title == serving[cell.source]
