// @ts-check
// The viewer as an anywidget. hosts/notebook.py is the other end, and answers only when it is asked.
import { h } from "./dom.js";
import { followTheme, shareKeys } from "./host.js";
import { mount } from "./mount.js";
import { unpack } from "./packing.js";
import { linkView } from "./share.js";

const PATIENCE_MS = 4000;
const WAITING =
  "Waiting for the kernel, which may be busy. If it has been restarted or there is none, run this cell again.";
const GONE = "The kernel has stopped or restarted, so this viewer no longer works. Run its cell again.";
const AT_REST = { mode: "paused", busy: null, goOn: null, search: {} };

const newName = () => crypto.getRandomValues(new Uint32Array(2)).join();
const bytes = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);

/** JupyterLab says when its kernel ends or is reached again. In other notebooks, only silence tells. */
function watchKernel(model, { onGone, onReconnected }, signal) {
  const kernel = model.widget_manager?.kernel;
  const listeners = {
    statusChanged: (_, status) => ["restarting", "autorestarting", "dead"].includes(status) && onGone(),
    connectionStatusChanged: (_, status) => status === "connected" && onReconnected(),
    disposed: onGone,
  };
  for (const [name, listener] of Object.entries(listeners)) {
    kernel?.[name]?.connect(listener);
    signal.addEventListener("abort", () => kernel?.[name]?.disconnect(listener));
  }
}

/**
 * @param {(text: string) => void} report Is given a line about the kernel, or an empty one once all is well.
 * @param {AbortSignal} signal Ends the conversation.
 * @returns {import("./mount.js").Transport}
 */
function comm(model, report, signal) {
  let [view, requests, timer, overdue, receive] = [newName(), [], null, null, null];
  let [isAsking, isStale, isOver] = [false, false, false];
  let latest = Promise.resolve();

  function stop() {
    isOver = true;
    [timer, overdue].forEach(clearTimeout);
    model.off("msg:custom", listen);
  }

  function onGone() {
    stop();
    latest = latest.then(() => report(GONE));
  }

  /** An answer may have been lost. Under a new name, the view is sent everything again. */
  function onReconnected() {
    [view, isAsking] = [newName(), false];
    ask();
  }

  function expectAnswer(isExpected) {
    isAsking = isExpected;
    clearTimeout(overdue);
    if (isExpected) overdue = setTimeout(report, PATIENCE_MS, WAITING);
  }

  /** One question is out at a time, so none pile up while a cell runs. */
  function ask() {
    clearTimeout(timer);
    isStale = isAsking;
    if (isAsking || isOver) return;
    expectAnswer(true);
    try {
      model.send({ view, requests: requests.splice(0) });
    } catch {
      onGone(); // Jupyter refuses to send to a kernel that has ended
    }
  }

  function listen(answer, buffers) {
    // Python has changed something, or another view of this widget has.
    if (answer.view !== view) return (!answer.view || answer.isStir) && ask();
    expectAnswer(answer.hasMore);
    report("");
    const blocks = Promise.all(answer.names.map(async (name, index) => [name, await unpack(bytes(buffers[index]))]));
    // The kernel makes the next frame while this one is drawn, but gets no further ahead.
    const askAgain = () =>
      isStale || answer.wait === 0 ? ask() : answer.wait && (timer = setTimeout(ask, answer.wait));
    if (!answer.hasMore) latest.then(askAgain);
    latest = latest.then(async () => receive(Object.fromEntries(await blocks))).catch(reportError);
  }

  model.on("msg:custom", listen);
  watchKernel(model, { onGone, onReconnected }, signal);
  signal.addEventListener("abort", stop);
  return {
    send(request) {
      requests = [
        ...requests.filter((earlier) => !(earlier.do === request.do && ["seek", "look"].includes(request.do))),
        request,
      ];
      ask();
    },
    onMessage(listener) {
      receive = listener;
      ask();
    },
  };
}

export default {
  render({ model, el }) {
    const line = h("p.lpdg-kernel", { role: "status", hidden: "" });
    const element = h("div.lpdg-embedded.lpdg-unanswered", {}, line);
    const resize = () => element.style.setProperty("--lpdg-own-height", `${model.get("height")}px`);
    el.append(element);
    model.on("change:height", resize);
    resize();
    const closing = new AbortController();
    const report = (text) => {
      Object.assign(line, { textContent: text, hidden: !text });
      line.classList.toggle("lpdg-final", text === GONE);
      // Nothing is playing or being solved any more, whatever the kernel said last.
      if (text === GONE && store.state) store.receive({ state: { ...store.state, ...AT_REST } });
    };
    const store = mount(element, comm(model, report, closing.signal));
    linkView(store);
    // hosts/still.py puts a picture under the widget, for readers who have no kernel.
    const hideStill = h("style", {}, `.${model.get("still_class")} { display: none !important; }`);
    store.on("scene", () => {
      element.classList.remove("lpdg-unanswered");
      element.append(hideStill);
    });
    followTheme(element, closing.signal);
    shareKeys(element, closing.signal);
    return () => closing.abort();
  },
};
