// @ts-check
// The playback controls: play, step and the timeline, with the sentence that describes each step.
import { fill, h, icon, number, once, setText } from "./dom.js";

const ICONS = {
  reset: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M10.5 2 4 8l6.5 6L12 12.5 7 8l5-4.5z",
  play: "M3.5 2v12L14 8z",
  pause: "M3 2h3.5v12H3zM9.5 2H13v12H9.5z",
  step: "M5.5 2 12 8l-6.5 6L4 12.5 9 8 4 3.5z",
  end: "M12 2h2v12h-2zM2 2v12l9-6z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];

/** @param {import("./store.js").Store} store */
export function transport(store, ...extras) {
  const button = (title, /** @type {import("./messages").Command} */ request, ...content) =>
    h("button", { title, "aria-label": title, onclick: () => store.send(request) }, ...content);
  const play = h(
    "button.primary.play",
    { onclick: once(() => store.send({ do: "toggle" })) },
    icon(ICONS.play),
    "Play",
  );
  const speed = h(
    "select",
    {
      "aria-label": "Speed",
      title: "Playback speed",
      onchange: () => store.send({ do: "speed", speed: Number(speed.value) }),
    },
    SPEEDS.map((value) => h("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const element = h(
    "div.transport",
    {},
    button("Reset", { do: "reset" }, icon(ICONS.reset)),
    button("Step back", { do: "step", by: -1 }, icon(ICONS.back)),
    play,
    button("Step", { do: "step", by: 1 }, icon(ICONS.step)),
    button("Next round", { do: "round" }, "Round"),
    button("Run to the end", { do: "end" }, icon(ICONS.end)),
    timeline(store),
    speed,
    extras,
    h(
      "button",
      { title: "Keyboard shortcuts", "aria-label": "Keyboard shortcuts", onclick: () => store.emit("help") },
      "?",
    ),
  );
  store.on("state", () => {
    const name = store.state.mode === "paused" ? "Play" : "Pause";
    if (play.textContent !== name) fill(play, icon(ICONS[name.toLowerCase()]), name);
    if (document.activeElement !== speed && Number(speed.value) !== store.state.speed) speed.value = store.state.speed;
  });
  return element;
}

/** @param {import("./store.js").Store} store */
function timeline(store) {
  let isHeld = false;
  const marks = h("canvas", { width: 1000, height: 20 });
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 0,
    value: 0,
    "aria-label": "Timeline",
    title:
      "Blue: first relaxation. Yellow: semidefinite. Green ticks: additions. Violet: eliminations. Orange: your changes.",
    oninput: () => store.send({ do: "seek", step: Number(slider.value) }),
    onpointerdown: () => (isHeld = true),
    onpointerup: () => (isHeld = false),
    onpointercancel: () => (isHeld = false),
  });
  const label = h("span.step");
  store.on("state", () => {
    const { head, position, changes = [], arrays } = store.state;
    if (Number(slider.max) !== head) slider.max = head;
    if (!isHeld && slider.valueAsNumber !== position) slider.value = position;
    setText(label, `Step ${number(position)}${position < head ? ` of ${number(head)}` : ""}`);
    const [context, colours] = [marks.getContext("2d"), store.scene?.colours];
    const bar = (colour, step, width, top) => {
      context.fillStyle = colour;
      context.fillRect(Math.min((1000 * step) / Math.max(head, 1), 1000 - width), top, width, 20 - 2 * top);
    };
    context.reset();
    bar("rgba(128,128,128,.35)", 0, 1000, 7);
    if (!arrays.additions) return;
    const stretch = (colour, from, to) => bar(colour, from, (1000 * (to - from)) / Math.max(head, 1), 7);
    stretch(colours.bound, 0, Math.min(arrays.rounds[0] ?? head, arrays.eliminations[0] ?? head));
    for (let at = 0; at < arrays.semidefinite.length; at += 2)
      stretch(colours.semidefinite, ...arrays.semidefinite.subarray(at, at + 2));
    for (const step of arrays.additions) bar("#1fb57a", step, 4, 4);
    for (const step of arrays.eliminations) bar(colours.elimination, step, 8, 1);
    for (const step of changes) bar(colours.energy, step, 8, 0);
  });
  return h("div.timeline", {}, h("div.track", {}, marks, slider), label);
}

/** @param {import("./store.js").Store} store */
export function narration(store) {
  const [text, progress] = [h("span"), h("progress", { hidden: "" })];
  const goOn = h("button", { hidden: "", onclick: () => store.send({ do: store.state.goOn }) }, "Go on");
  const prove = h("button.prove", {
    hidden: "",
    onclick: once(() => store.send({ do: store.state.search.isWorking ? "cancel" : "prove" })),
  });
  const cancel = h("button", { hidden: "", onclick: () => store.send({ do: "cancel" }) }, "Cancel");
  const element = h("p.sentence", {}, progress, text, cancel, goOn, prove);
  store.on("frame state", () => {
    const { notice, search = {} } = store.state ?? {};
    const busy = store.state?.busy || (search.isWorking && search);
    prove.hidden = !search.isWorking && (!search.isOffered || Boolean(search.proof));
    prove.classList.toggle("early", !(search.isWorking || store.frame?.status || store.state?.goOn));
    prove.title = search.isWorking ? "" : "Let the exact solver toulbar2 search for a proof, for up to a minute";
    setText(prove, search.isWorking ? "Stop the search" : "Prove with toulbar2");
    [goOn.hidden, cancel.hidden] = [!store.state?.goOn, !store.state?.canCancel];
    progress.hidden = !busy;
    progress.value = busy?.done ?? 0;
    element.classList.toggle("notice", Boolean(notice));
    setText(text, notice || busy?.text || search.text || store.frame?.sentence || "");
    element.classList.toggle("long", Boolean(store.state?.goOn || (store.frame?.status && !store.frame.proof)));
  });
  return element;
}
