// @ts-check
// The viewer as an anywidget. hosts/notebook.py is the other end, and answers only when it is asked.
import { h } from "./dom.js";
import { mount } from "./mount.js";
import { unpack } from "./packing.js";
import { linkView } from "./share.js";

const bytes = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);

/** @returns {import("./mount.js").Transport & {close: () => void}} */
function comm(model) {
  const view = crypto.getRandomValues(new Uint32Array(2)).join();
  let [requests, isAsking, isStale, timer, receive] = [[], false, false, null, null];
  let latest = Promise.resolve();

  /** One question is out at a time, so none pile up while a cell runs. */
  function ask() {
    clearTimeout(timer);
    isStale = isAsking;
    if (isAsking) return;
    isAsking = true;
    model.send({ view, requests: requests.splice(0) });
  }

  function listen(answer, buffers) {
    // Python has changed something, or another view of this widget has.
    if (answer.view !== view) return (!answer.view || answer.isStir) && ask();
    isAsking = answer.hasMore;
    const blocks = Promise.all(answer.names.map(async (name, index) => [name, await unpack(bytes(buffers[index]))]));
    // The kernel makes the next frame while this one is drawn, but gets no further ahead.
    const askAgain = () =>
      isStale || answer.wait === 0 ? ask() : answer.wait && (timer = setTimeout(ask, answer.wait));
    if (!answer.hasMore) latest.then(askAgain);
    latest = latest.then(async () => receive(Object.fromEntries(await blocks))).catch(reportError);
  }

  model.on("msg:custom", listen);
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
    close() {
      clearTimeout(timer);
      isAsking = true;
      model.off("msg:custom", listen);
    },
  };
}

/** Notebooks name their themes in many ways, but all give light text a dark ground. */
function followTheme(element) {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g) ?? [];
  element.style.colorScheme = Number(red) + Number(green) + Number(blue) > 384 ? "dark" : "light";
}

export default {
  render({ model, el }) {
    const element = h("div.lpdg-embedded", { style: "transition: color 1ms", "data-lm-suppress-shortcuts": "true" });
    const resize = () => element.style.setProperty("--lpdg-own-height", `${model.get("height")}px`);
    el.append(element);
    model.on("change:height", resize);
    resize();
    const transport = comm(model);
    const store = mount(element, transport);
    linkView(store);
    store.on("scene", () => followTheme(element));
    element.addEventListener("transitionend", () => followTheme(element));
    return transport.close;
  },
};
