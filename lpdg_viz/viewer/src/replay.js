// @ts-check
// A saved page: the viewer, driven by recorded frames in place of a server. lpdg_viz/exports/page.py writes them.
import { passKeysOutOfFrame } from "./host.js";
import { mount, mountPlayground } from "./mount.js";
import { recollect } from "./saved_inspection.js";
import { opened, reelOf, unchained } from "./page_frames.js";
import { applyView } from "./view.js";

/** Plays one of some reels, and answers what a server would. */
function player(reels, publish) {
  const state = { mode: "paused", speed: 1, isExact: true };
  let [reel, index, timer, selection, isAsked] = [null, 0, null, null, false];

  const inspection = () =>
    selection?.nodes.length ? recollect(reel, index, selection.nodes, selection.against) : { arrays: {} };

  function show(wanted, mode = "paused", dueAt = performance.now()) {
    const last = reel.steps.length - 1;
    index = Math.min(Math.max(wanted, 0), last);
    state.mode = index === last ? "paused" : mode;
    const frame = reel.frames[index];
    publish({
      frame,
      state: { ...reel.timeline, ...state, position: frame.step },
      ...(selection && { inspection: inspection() }),
      ...(isAsked && { why: { arrays: {} } }),
    });
    isAsked = false;
    clearTimeout(timer);
    if (state.mode !== "play") return;
    // A slow machine passes over frames, and keeps the pace.
    const timeOf = (place) => dueAt + (1000 * (reel.times[place] - reel.times[index])) / state.speed;
    let next = index + 1;
    while (next < last && timeOf(next + 1) < performance.now()) next++;
    timer = setTimeout(
      show,
      timeOf(next) - performance.now(),
      next,
      "play",
      Math.max(timeOf(next), performance.now() - 100),
    );
  }

  const atOrBefore = (step) => reel.steps.findLastIndex((kept) => kept <= step);
  const nextRound = () =>
    reel.timeline.arrays.rounds.find((step) => atOrBefore(step - 1) > index) - 1 || reel.timeline.head;
  const previousRound = () => (reel.timeline.arrays.rounds.findLast((step) => step <= reel.steps[index]) ?? 1) - 1;
  /** Show the stored explanation whose window holds one of these nodes, at the step that it is of. */
  function why({ nodes }) {
    const holds =
      (name) =>
      ({ arrays }) =>
        nodes.some((node) => (name === "why.nodes" ? arrays[name].includes(node) : (arrays[name]?.[node] ?? 1)));
    const found = nodes.length
      ? (reel.whys.find(holds("why.nodes")) ?? reel.whys.find(holds("why.window")))
      : reel.whys[0];
    const held = reel.whys.length
      ? `only for the largest hot spots of step ${reel.whys.at(-1).step}`
      : "for no place in this run";
    show(found ? atOrBefore(found.step) : index);
    isAsked = true;
    publish({ why: { isAsked, ...(found ?? { refusal: `This saved page holds explanations ${held}.`, arrays: {} }) } });
  }
  const play = () => show(index === reel.steps.length - 1 ? 0 : index, "play");
  return {
    async open({ example }) {
      clearTimeout(timer);
      reel = await reelOf(reels[example]);
      publish({ scene: reel.scene, rounds: reel.rounds, before: reel.frames[atOrBefore(reel.firstStop)] });
      show(0);
    },
    play,
    toggle: () => (state.mode === "paused" ? play() : show(index)),
    pause: () => reel && show(index),
    step: ({ by }) => show(index + by),
    // An arrow key moves the timeline by one step, which must not fall back to the same frame.
    seek: ({ step }) => show(step === reel.steps[index] + 1 ? index + 1 : atOrBefore(step)),
    round: () => show(atOrBefore(nextRound())),
    previous_round: () => show(atOrBefore(previousRound())),
    end: () => show(Infinity),
    reset: () => show(0),
    why,
    dismiss: () => show(index),
    speed: ({ speed }) => (state.speed = speed),
    select(request) {
      selection = request;
      publish({ inspection: inspection() });
    },
  };
}

function racer({ scene, steps, lanes, standings }, publish) {
  let [frames, kept] = [null, null];
  const seek = ({ step }) => {
    const index = steps.findLastIndex((each) => each <= step);
    const news = Object.fromEntries(frames.map((lane, place) => [`frame.${place}`, lane[index]]));
    return { ...news, state: { ...kept.states[index], arrays: kept.arrays } };
  };
  return {
    async open() {
      [frames, kept] = [await Promise.all(lanes.map(unchained)), await opened(standings)];
      publish({ scene: await opened(scene), ...seek({ step: Infinity }) });
    },
    seek: (request) => publish(seek(request)),
  };
}

/** Fill `element` with a saved page, and return its model. */
export async function replay(element, saved) {
  if (saved.page === "playground") return mountPlayground(element, await opened(saved.looks));
  let [receive, latest] = [null, Promise.resolve()];
  const publish = (news) => receive(news);
  const answers = saved.page === "compare" ? racer(saved, publish) : player(saved.reels, publish);
  /** @type {import("./mount.js").Transport} */
  const transport = {
    isRecorded: true,
    send: (request) => void (latest = latest.then(() => answers[request.do]?.(request)).catch(reportError)),
    onMessage: (listener) => (receive = listener),
  };
  const model = mount(element, transport, { page: saved.page });
  passKeysOutOfFrame();
  if (saved.lesson) publish({ lesson: await opened(saved.lesson) });
  else transport.send({ do: "open", example: "" });
  await latest;
  if (saved.view) applyView(model, saved.view);
  if (saved.view?.why != null) model.askWhy([]);
  return model;
}
