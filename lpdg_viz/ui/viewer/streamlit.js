// Puts the viewer's parts into Streamlit's page. Each is built once and outlives every rerun.
import { Connection } from "./connection.js";
import { h } from "./dom.js";
import { explorer } from "./explorer.js";
import { layersPanel } from "./layers.js";
import { Store } from "./store.js";

await new Promise((onload) => document.head.append(h("link", { rel: "stylesheet", href: new URL("viewer.css", import.meta.url), onload })));

const store = new Store();
const connection = new Connection("explore", {
  receive: (news) => store.receive(news),
  report: (notice) => store.state && store.receive({ state: { ...store.state, notice } }),
});
store.send = (request) => connection.send(request);

const PARTS = { explorer: () => explorer(store), layers: () => layersPanel(store) };
const built = {};

export function render({ data, parentElement, setTriggerValue }) {
  built[data.part] ??= PARTS[data.part]();
  if (built[data.part].parentElement !== parentElement) parentElement.append(built[data.part]);
  if (data.token) {
    connection.expire = () => setTriggerValue("expired", true);
    if (connection.token !== data.token) connection.open(data.token);
  }
}
