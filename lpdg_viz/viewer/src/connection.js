// @ts-check
// Connects the viewer to a server, by a WebSocket to one page of the visitor's workspace. hosts/streamlit/routes.py is
// the other end.
import { unpack } from "./packing.js";
import { receiveMessages, sendMessage } from "./pieces.js";

const ROOM_IS_FULL = 4429;
const RETRY_MS = 1000;
const PROGRESS_MS = 300;
const LARGEST_UPLOAD = 200e6;
const NAVIGATION = /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0])?.type;
// The sockets of one loading of the page share this name, and so get one place.
const LOAD = crypto.getRandomValues(new Uint32Array(4)).join();

/** Pages lie directly under the app's root, wherever a proxy has put that. */
const route = (path) => new URL(`_lpdg/${path}`, location.href);
const token = () => sessionStorage.getItem("lpdg-token") ?? "";

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {{message: string | Blob, file?: File}[]} */
  #waiting = [];
  /** The names of the files that were sent, until the server confirms that it has them. */
  #unconfirmed = [];
  #receive = (/** @type {Record<string, any>} */ news) => void news;
  #isFirst = true;
  /** @type {Promise<unknown> | null} */
  #shown = null;

  /**
   * @param {string} page
   * @param {() => string} query The page's part of the address. After a restart of the server, it is all that is left.
   * @param {(text: string) => void} report Is given a line on the connection, or none once all is well.
   */
  constructor(page, query, report) {
    this.page = page;
    this.query = query;
    this.report = report;
    this.#open();
  }

  onMessage(listener) {
    this.#receive = listener;
  }

  /** @type {import("./mount.js").Transport["send"]} */
  send(request, file) {
    if (file && file.size > LARGEST_UPLOAD) return this.report(`${file.name} is larger than the limit of 200 MB.`);
    const message = file
      ? new Blob([JSON.stringify({ ...request, file: file.name, confirm: true }), "\n", file])
      : JSON.stringify(request);
    // While the server is away, every file waits for it, but only the last few clicks.
    if (!this.#socket) {
      this.#waiting = this.#waiting.filter((each, index, all) => each.file || index >= all.length - 8);
      return void this.#waiting.push({ message, file });
    }
    this.#deliver({ message, file });
  }

  /** @param {{message: string | Blob, file?: File}} outgoing */
  #deliver({ message, file }) {
    if (file) this.#unconfirmed.push(file.name);
    sendMessage(this.#socket, message);
  }

  /** @param {string} name */
  addressOf(name) {
    return route(`viewer/${name}`).href;
  }

  /**
   * @param {string} name It may end in a query.
   * @param {(stage: string, done: number) => void} [watch] Is told how far the server has come.
   */
  async download(name, watch) {
    const get = (kind) => fetch(route(`${kind}/${name}`), { headers: { "lpdg-token": token() } });
    let isUnderWay = true;
    const ask = async () => {
      if (!isUnderWay) return;
      const progress = await get("progress")
        .then((answer) => answer.json())
        .catch(() => null); // the download itself reports a fault
      if (progress && isUnderWay) watch?.(progress[0], progress[1]);
      setTimeout(ask, PROGRESS_MS);
    };
    setTimeout(ask, PROGRESS_MS);
    const response = await get("download").finally(() => (isUnderWay = false));
    if (!response.ok) throw new Error(await response.text());
    return response.blob();
  }

  #open() {
    const socket = new WebSocket(route(`socket/${this.page}`).href.replace("http", "ws"));
    socket.onopen = () =>
      socket.send(JSON.stringify({ token: token(), load: LOAD, isReload: NAVIGATION === "reload" }));
    let latest = Promise.resolve();
    receiveMessages(
      socket,
      (text) => (text === "received" ? this.#unconfirmed.shift() : this.#arrive(socket, text)),
      (bytes) => (latest = latest.then(() => this.#take(socket, bytes)).catch(reportError)),
    );
    socket.onclose = ({ code, reason }) => {
      const full = `Sorry, ${reason === "1" ? "the only place is" : `all ${reason} places are`} taken. This page opens by itself half a minute after someone leaves.`;
      this.#socket = null;
      this.report(code === ROOM_IS_FULL ? full : "The server does not answer. Trying again…");
      setTimeout(() => this.#open(), code === ROOM_IS_FULL ? 3 * RETRY_MS : RETRY_MS);
    };
  }

  #arrive(socket, given) {
    const isLost = !this.#isFirst && given !== this.token;
    const again = "The server has forgotten this tab, so uploads and results on Compare are gone.";
    const names = this.#unconfirmed.splice(0).join(" and ");
    const cut = names && `The connection broke while sending ${names}. If it is not on show, choose it again.`;
    this.report(isLost ? again : cut);
    sessionStorage.setItem("lpdg-token", (this.token = given));
    // A reload or Back returns to the workspace as it is; any other address asks for what it says.
    const isLink = this.#isFirst && NAVIGATION === "navigate";
    [this.#socket, this.#isFirst] = [socket, false];
    socket.send(JSON.stringify({ do: "arrive", query: this.query(), isLink }));
    socket.send("ready");
    for (const outgoing of this.#waiting.splice(0)) this.#deliver(outgoing);
  }

  async #take(socket, bytes) {
    // The next frame travels while this one is unpacked and drawn.
    if (socket === this.#socket) socket.send("ready");
    let end = bytes.indexOf(10) + 1;
    const sizes = Object.entries(JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))));
    const blocks = sizes.map(async ([name, size]) => [name, await unpack(bytes.subarray(end, (end += size)))]);
    const [entries] = await Promise.all([Promise.all(blocks), this.#shown]);
    const news = Object.fromEntries(entries);
    this.#receive(news);
    // Frames arrive unevenly. One that comes early waits for its own refresh, or the one before would never be seen.
    if (news.frame && news.state?.mode === "play") this.#shown = new Promise((done) => requestAnimationFrame(done));
  }
}
