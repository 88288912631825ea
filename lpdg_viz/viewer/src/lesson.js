// The lesson's screen: one scene at a time, stepped through by keys or a clicker.
import { diagram } from "./diagram.js";
import { fill, h, number, setText } from "./dom.js";
import { downloadButton } from "./form.js";
import { onKey } from "./keys.js";
import { labelBar, legend } from "./legend.js";
import { attachOutcome } from "./before_after.js";
import { chosenLayers, Panel } from "./panel.js";
import { embedding, isPresenting, presentButton, setPresenting } from "./presenter.js";
import { SCENES } from "./scenes.js";
import { attachTooltip } from "./tooltip.js";
import { narration, transport } from "./playback.js";
import { cycleDiagram, followExplanation } from "./why.js";

const GLIDE_MS = 1400;
const MOVES = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, PageUp: -1, ArrowLeft: -1, ArrowUp: -1 };

const stateAt = (scene, beat) => Object.assign({}, ...scene.beats.slice(0, beat + 1).map(([changes]) => changes));

/** A page that was written into another's frame has no address of its own. */
const writeAddress = (query) => location.protocol !== "about:" && history.replaceState(history.state, "", query);

/** The real solver on an example. `lit()` lists the only layers to show, if a term is pointed at. */
function liveStage(store, lit) {
  const only = () => store.scene.layers.filter(({ key }) => lit().includes(key));
  const main = new Panel(store, () => (lit() ? only() : chosenLayers(store)()));
  const labelling = new Panel(store, () => [{ ...store.scene.layers[0], opacity: 1 }], false);
  [main, labelling].forEach(attachTooltip);
  attachOutcome(main);
  const [totals, caption, key] = [h("div.caption"), h("div.caption"), h("div.legend")];
  const [beside, ring] = [h("section", {}, caption, labelling.element, key), h("section.ring", { hidden: "" })];
  const pictures = h("div.pictures", {}, h("section", {}, totals, main.element, legend(store)), beside, ring);
  followExplanation(store);
  store.on("why frame", () => {
    const { explanation } = store;
    [beside.hidden, ring.hidden] = [Boolean(explanation), !explanation];
    pictures.classList.toggle("explained", Boolean(explanation));
    if (explanation) fill(ring, cycleDiagram(store), h("p", {}, explanation.sentences[1] ?? ""));
  });
  store.on("scene frame why", () => setText(totals, store.showsInput ? "The input" : store.totals));
  store.on("scene", () => {
    fill(key, labelBar(store.scene));
    pictures.classList.toggle("stacked", store.scene.width > 2 * store.scene.height);
    pictures.style.setProperty("--aspect", store.scene.width / store.scene.height);
  });
  store.on("frame", () =>
    setText(
      caption,
      `${store.referenceName}: ${number(store.frame[store.reference].errorPercent, 1)}% ${store.scene.errorWords}`,
    ),
  );
  return Object.assign(h("div.live", {}, pictures, transport(store), narration(store)), { panel: main });
}

export function lesson(store, { tables, playground: looks }, mountPlayground) {
  let [index, beat, now, lit, glide] = [0, 0, {}, null, null];
  const [title, text, says, sliderName] = [h("h2"), h("p"), h("p.says"), h("span")];
  const [formulas, figure] = [h("div.formulas"), h("div.diagram")];
  const hint = h("p.hint", {}, "Point at a term to see its place in the picture.");
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.001,
    oninput: () => steer({ part: Number(slider.value) }),
    onkeydown: (event) => {
      const sign = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
      if (sign) steer({ part: Math.min(Math.max(Math.round(10 * now.part) + sign, 0), 10) / 10 });
      if (sign) event.preventDefault();
    },
  });
  const control = h("label.control", {}, sliderName, slider);
  const stage = liveStage(store, () => lit);
  const playground = h("div.playground-holder");
  const dots = SCENES.map((scene, place) =>
    h("button.dot", { title: scene.title, onclick: () => go(place, 0) }, `${place + 1}`),
  );
  const [back, next] = [-1, 1].map((by) =>
    h(by > 0 ? "button.primary" : "button", { onclick: () => move(by) }, by > 0 ? "Next" : "Back"),
  );
  const root = h(
    "div.lpdg.lesson",
    {},
    h("div.words", {}, title, text, says, formulas, control, hint),
    h("div.stage", {}, figure, stage),
    h(
      "nav",
      {},
      back,
      next,
      dots,
      presentButton(store),
      store.transport.download && downloadButton(store, "Save as a page", () => "lesson.html"),
    ),
  );
  store.root = root;
  says.ariaLive = "polite";

  function light(target) {
    const term = target?.closest?.(".term");
    lit = term ? term.dataset.lights.split(" ") : null;
    figure.classList.toggle("pointed", Boolean(lit));
    for (const part of figure.querySelectorAll("[data-region]"))
      part.classList.toggle("lit", Boolean(lit?.includes(part.dataset.region)));
    stage.panel.element.classList.toggle("lit", Boolean(lit));
    stage.panel.draw();
  }

  /** Only the numbers are replaced when the symbols stay, so that a term keeps the pointer and the focus. */
  function write(rows) {
    const term = (part) => (typeof part === "string" ? h("span", {}, part) : part);
    const fresh = rows.map((row) => h("div.formula", {}, row.map(term)));
    const values = fresh.flatMap((formula) => [...formula.querySelectorAll("b")]);
    if (formulas.dataset.scene !== `${index}`) fill(formulas, fresh);
    else formulas.querySelectorAll("b").forEach((shown, place) => setText(shown, values[place].textContent));
    formulas.dataset.scene = index;
  }

  /** A beat's words hold only for its own state. Any other is described as it is. */
  function sentence(scene) {
    if (scene.example && store.explanation) return store.explanation.sentences[0];
    if (scene.example) return scene.beats[scene.beatOf(store.frame)]?.[1] ?? scene.describe(store.frame);
    const isOf = (place) =>
      Object.entries(stateAt(scene, place)).every(([name, value]) => `${now[name]}` === `${value}`);
    return scene.beats[[beat, ...scene.beats.keys()].find(isOf)]?.[1] ?? scene.describe(now, tables);
  }

  function draw() {
    const scene = SCENES[index];
    setText(says, sentence(scene));
    if (!scene.draw) return write(scene.formulas?.(store) ?? []);
    const focused = [...figure.querySelectorAll("button")].indexOf(figure.getRootNode().activeElement);
    const { look, formulas: rows } = scene.draw(now, tables);
    const onflip =
      look.labels && !look.isFixed && ((node) => steer({ labels: now.labels.with(node, 1 - now.labels[node]) }));
    fill(
      figure,
      diagram({
        ...look,
        onflip,
        onchoose: look.offers && ((added) => steer({ added: added === now.added ? null : added })),
      }),
    );
    figure.querySelectorAll("button")[focused]?.focus();
    slider.value = now.part ?? 0;
    write(rows);
  }

  function change(changes) {
    cancelAnimationFrame(glide);
    Object.assign(now, changes);
    draw();
  }

  const remember = (state = now) => store.send({ do: "place", scene: index, beat, now: state });

  function steer(changes) {
    change(changes);
    remember();
  }

  function glideTo(part) {
    const [from, start] = [now.part, performance.now()];
    const step = () => {
      const time = Math.min((performance.now() - start) / GLIDE_MS, 1);
      change({ part: time < 1 ? from + (part - from) * time : part });
      if (time < 1) glide = requestAnimationFrame(step);
    };
    step();
  }

  function go(toScene, toBeat, isNew = toScene !== index || !root.dataset.scene) {
    const [scene, from] = [SCENES[toScene], now.part];
    if (isNew && SCENES[index].example) store.send({ do: "pause" });
    cancelAnimationFrame(glide);
    [index, beat, now] = [toScene, toBeat, stateAt(scene, toBeat)];
    remember({ ...now });
    if (scene.example && isNew) store.send({ do: "open", example: scene.example });
    // Each beat of a live scene starts from the one before, whichever way it was reached.
    const beats = scene.example ? scene.beats.slice(beat === 1 ? 0 : beat, beat + 1) : [];
    for (const request of beats.flatMap(([requests]) => requests)) store.send(request);
    if (scene.example && !beat) store.camera.move(1, 0, 0);
    show();
    if (isNew || !scene.slider) return;
    const { part } = now;
    now.part = from;
    glideTo(part);
  }

  function show() {
    const scene = SCENES[index];
    root.classList.toggle("building", Boolean(scene.isPlayground));
    // It takes keys from all over the page, so it is there only in its own scene.
    if (!scene.isPlayground) playground.remove();
    else if (!playground.parentNode) stage.after(playground);
    if (scene.isPlayground && !playground.firstChild)
      mountPlayground(playground, looks, () => playground.isConnected && !embedding(root));
    draw();
    setText(title, scene.title);
    setText(text, scene.text);
    setText(sliderName, scene.slider ?? "");
    [figure.hidden, stage.hidden, control.hidden] = [!scene.draw, !scene.example, !scene.slider];
    dots.forEach((dot, place) => (dot.ariaPressed = place === index));
    [back.disabled, next.disabled] = [!index && !beat, index === SCENES.length - 1 && beat === scene.beats.length - 1];
    Object.assign(root.dataset, { scene: index + 1, beat });
    if (root.isConnected && !embedding(root))
      writeAddress(`?scene=${index + 1}${scene.isPlayground ? location.hash : ""}`);
  }

  function move(by) {
    if (SCENES[index].beats[beat + by]) go(index, beat + by);
    else if (SCENES[index + by]) go(index + by, by > 0 ? 0 : SCENES[index + by].beats.length - 1);
  }

  for (const name of ["pointerover", "focusin"]) formulas.addEventListener(name, ({ target }) => light(target));
  for (const name of ["pointerleave", "focusout"]) formulas.addEventListener(name, () => light(null));
  store.on("frame why", () => SCENES[index].example && draw());
  onKey(root, (key) => {
    if (SCENES[index].isPlayground && !key.startsWith("Page")) return false;
    if (key in MOVES) move(MOVES[key]);
    else if (key === "p" || key === "Escape") setPresenting(store, key === "p" && !isPresenting(store));
    else if ((key === " " || key === ".") && SCENES[index].example) store.send({ do: "toggle" });
    else return false;
    return true;
  });
  const asked = Number(new URLSearchParams(location.search).get("scene")) - 1;
  const { place } = store;
  if (SCENES[place?.scene]?.beats[place.beat] && (asked === place.scene || !(asked in SCENES))) {
    [index, beat, now] = [place.scene, place.beat, place.now];
    show();
  } else go(asked in SCENES ? asked : 0, 0);
  // A server that has been restarted knows no place.
  store.on("place", () => store.place !== place && !("scene" in store.place) && go(index, beat, true));
  store.on("mount", show);
  return Object.assign(root, { store, panel: stage.panel });
}
