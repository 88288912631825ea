// Puts the viewer's parts into Streamlit's page. Each is built once and outlives every rerun.
import { compare, Comparison } from "./compare.js";
import { Connection } from "./connection.js";
import { h } from "./dom.js";
import { explorer } from "./explorer.js";
import { layersPanel } from "./layers.js";
import { Store } from "./store.js";

await new Promise((onload) => document.head.append(h("link", { rel: "stylesheet", href: new URL("viewer.css", import.meta.url), onload })));

/** A model of what one of the visitor's workers says, and its connection to that worker. */
function linked(name, model) {
  const connection = new Connection(name, {
    receive: (news) => model.receive(news),
    report: (notice) => model.state && model.receive({ state: { ...model.state, notice } }),
  });
  model.send = (request) => connection.send(request);
  return { model, connection };
}

const [explore, comparison] = [linked("explore", new Store()), linked("compare", new Comparison())];
const PARTS = {
  explorer: { link: explore, build: explorer },
  layers: { link: explore, build: layersPanel },
  compare: { link: comparison, build: compare },
};

export function render({ data, parentElement, setTriggerValue }) {
  const part = PARTS[data.part];
  const { model, connection } = part.link;
  part.element ??= part.build(model);
  if (part.element.parentElement !== parentElement) parentElement.append(part.element);
  if (data.token) {
    connection.expire = () => setTriggerValue("expired", true);
    if (connection.token !== data.token) connection.open(data.token);
  }
}
