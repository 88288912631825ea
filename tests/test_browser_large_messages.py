"""Uploads and pictures over 10 MiB, behind a proxy that refuses larger messages, and uploads that a network cuts."""

import numpy as np
from driving import PATIENCE, running
from playwright.sync_api import expect

LIMIT = 10 * 2**20  # jupyter-server-proxy's


def model(padding):
    return {"name": "m.uai", "mimeType": "text/plain", "buffer": b"MARKOV 1 2 1 1 0" + b"\n" * padding + b"2 1 3"}


def test_no_message_in_either_direction_exceeds_the_limit(visit, tmp_path):
    # Noise cannot be compressed, so this block makes the first message larger than the limit.
    (plugin := tmp_path / "large.py").write_text(
        "import numpy as np\nfrom lpdg_viz.history.packing import pack\nfrom lpdg_viz.workspace import player\n"
        f"noise = np.random.default_rng(0).integers(0, 256, {LIMIT + 999}, np.uint8)\n"
        "scene = player.scene_payload\n"
        "def larger(*given):\n    header, arrays = scene(*given)\n    return header, arrays | {'noise': noise}\n"
        "player.scene_payload = larger\n"
    )
    noise = np.random.default_rng(0).integers(0, 256, LIMIT + 999, np.uint8)
    with running(extra=["--plugin", plugin]) as server:
        app = visit("_stcore/health", server.url)
        app.page.add_init_script("""
          window.sizes = { sent: [], received: [] };
          window.WebSocket = class extends WebSocket {
            constructor(...given) {
              super(...given);
              this.addEventListener("message", ({ data }) => sizes.received.push(new Blob([data]).size));
            }
            send(data) { sizes.sent.push(new Blob([data]).size); super.send(data); }
          };""")
        app.page.goto(f"{server.url}/?example=triangle")
        app.settle().pick("Your UAI model")
        app.upload("Model", model(LIMIT))
        app.settle("store.scene.title === 'm.uai'").finish()
        assert app.read("[...store.frame.arrays['best.labels']]") == [1]
        sample = app.read("[...store.scene.arrays.noise.filter((_, index) => index % 100003 === 0)]")
        assert sample == noise[::100003].tolist()
        for sizes in app.read("sizes").values():
            assert max(sizes) < LIMIT < sum(sizes)


def test_an_upload_that_the_network_cuts_is_reported(visit, server):
    app = visit("_stcore/health")
    app.page.add_init_script("""
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (data) { data instanceof Blob ? this.close() : send.call(this, data); };""")
    app.page.goto(f"{server.url}/?example=triangle")
    app.settle().pick("Your UAI model")
    app.upload("Model", model(1))
    expect(app.page.get_by_text("The connection broke while sending m.uai")).to_be_visible(timeout=1000 * PATIENCE)
