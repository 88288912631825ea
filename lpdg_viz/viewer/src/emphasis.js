// @ts-check
// Dims the outlines that matter less in the current phase, until the user sets the layers. figures/style.py has the
// factors for each phase.

const EASE_MS = 120;

export class Emphasis {
  #from = {};
  #to = {};
  #since = -Infinity;

  /** In play the strengths ease towards the frame's own. At rest they are its own at once. */
  follow({ scene, frame, state }) {
    const isPlaying = Boolean(state) && state.mode !== "paused";
    const phase = frame?.status ? "tighten" : (frame?.phase ?? "start");
    const to = scene.story[phase];
    const keys = Object.keys({ ...this.#from, ...this.#to, ...to });
    if (isPlaying && keys.every((key) => (to[key] ?? 1) === (this.#to[key] ?? 1))) return;
    this.#from = Object.fromEntries(keys.map((key) => [key, this.of(key)]));
    [this.#to, this.#since] = [to, isPlaying ? performance.now() : -Infinity];
  }

  get isMoving() {
    return performance.now() - this.#since < 3 * EASE_MS;
  }

  /** @param {string} key */
  of(key) {
    const left = this.isMoving ? Math.exp((this.#since - performance.now()) / EASE_MS) : 0;
    return (1 - left) * (this.#to[key] ?? 1) + left * (this.#from[key] ?? 1);
  }
}
