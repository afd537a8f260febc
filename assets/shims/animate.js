// Element.animate(). An animation keeps its timing, its events and its fill, but draws no frames in between.

import { defineMissing, lacks } from "../page/core/define.js";
import { dispatch, NativeEvent, now } from "../page/core/dom.js";

/** @typedef {Keyframe[] | PropertyIndexedKeyframes | null} Keyframes */

const NOT_STYLES = new Set(["offset", "computedOffset", "easing", "composite"]);
const { setTimeout: startTimer, clearTimeout: stopTimer } = window;

/** A promise that nobody need be listening to. */
function outcome() {
  const settled = /** @type {PromiseWithResolvers<Animation>} */ (Promise.withResolvers());
  settled.promise.catch(() => {});
  return settled;
}

/**
 * The styles of the first or the last keyframe, by their CSS names.
 * @type {(keyframes: Keyframes, last: boolean) => [string, string][]}
 */
function stylesAt(keyframes, last) {
  const frames = keyframes && Symbol.iterator in keyframes ? Array.from(/** @type {Keyframe[]} */ (keyframes)) : null;
  const frame = /** @type {Keyframe} */ (frames ? frames.at(last ? -1 : 0) : keyframes) ?? {};
  if (frames && (frame.offset ?? Number(last || frames.length === 1)) !== Number(last)) return [];
  return Object.entries(frame).flatMap(([name, given]) => {
    const values = [given].flat();
    if (NOT_STYLES.has(name) || (!frames && !last && values.length === 1)) return [];
    const property = name.startsWith("--") ? name : name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    return [[property, String(values.at(last ? -1 : 0))]];
  });
}

class KeyframeEffect {
  #keyframes;
  #timing;

  /**
   * @param {Element | null} target
   * @param {Keyframes} keyframes
   * @param {number | KeyframeEffectOptions} [options]
   */
  constructor(target, keyframes, options) {
    const given = typeof options === "number" ? { duration: options } : options;
    this.target = target;
    this.pseudoElement = given?.pseudoElement ?? null;
    this.#keyframes = keyframes;
    this.#timing = { delay: 0, endDelay: 0, duration: 0, iterations: 1, fill: "auto", direction: "normal", ...given };
  }

  getKeyframes() {
    return this.#keyframes;
  }
  /** @param {Keyframes} keyframes */
  setKeyframes(keyframes) {
    this.#keyframes = keyframes;
  }
  getTiming() {
    return { ...this.#timing };
  }
  /** @param {OptionalEffectTiming} timing */
  updateTiming(timing) {
    Object.assign(this.#timing, timing);
  }
  getComputedTiming() {
    const { delay = 0, endDelay = 0, iterations = 1 } = this.#timing;
    const duration = Number(this.#timing.duration) || 0;
    const activeDuration = duration && duration * iterations;
    return { ...this.#timing, iterations, duration, activeDuration, endTime: delay + activeDuration + endDelay };
  }
}

class Animation extends EventTarget {
  id = "";
  playbackRate = 1;
  pending = false;
  ready = Promise.resolve(this);
  /** @type {((event: Event) => void) | null} */
  onfinish = null;
  /** @type {((event: Event) => void) | null} */
  oncancel = null;
  /** @type {AnimationPlayState} */
  playState = "idle";
  #outcome = outcome();
  /** The current time, as of `#since`. */
  #time = 0;
  #since = 0;
  #timer = 0;
  /** @type {(() => void)[]} */
  #undoFill = [];

  /** @param {KeyframeEffect | null} [effect] */
  constructor(effect = null) {
    super();
    this.effect = effect;
  }

  get finished() {
    return this.#outcome.promise;
  }

  get #end() {
    return this.effect?.getComputedTiming().endTime ?? 0;
  }

  get currentTime() {
    return this.#time + (this.playState === "running" ? (now() - this.#since) * this.playbackRate : 0);
  }

  set currentTime(time) {
    this.#enter(this.playState === "running" ? "running" : "paused", time);
  }

  play() {
    const [time, isForwards] = [this.currentTime, this.playbackRate >= 0];
    const isOver = isForwards ? time >= this.#end : time <= 0;
    this.#enter("running", isOver ? (isForwards ? 0 : this.#end) : time);
  }

  pause() {
    this.#enter("paused", this.currentTime);
  }

  reverse() {
    this.updatePlaybackRate(-this.playbackRate);
    this.play();
  }

  /** @param {number} rate */
  updatePlaybackRate(rate) {
    const time = this.currentTime;
    this.playbackRate = rate;
    if (this.playState === "running") this.#enter("running", time);
  }

  finish() {
    if (this.playState === "finished") return;
    this.#enter("finished", this.playbackRate < 0 ? 0 : this.#end);
    const fills = ["both", this.playbackRate < 0 ? "backwards" : "forwards"];
    if (fills.includes(this.effect?.getTiming().fill ?? "")) this.#undoFill = this.#applyStyles();
    this.#outcome.resolve(this);
    this.#announce("finish");
  }

  cancel() {
    if (this.playState === "idle") return;
    this.#outcome.reject(new DOMException("The animation was cancelled.", "AbortError"));
    this.#enter("idle", 0);
    this.#outcome = outcome();
    this.#announce("cancel");
  }

  commitStyles() {
    if (this.playState === "finished") this.#applyStyles();
    this.#undoFill = [];
  }

  /** No animation is ever dropped for a newer one, so there is nothing to prevent. */
  persist() {}

  /** @type {(state: AnimationPlayState, time: number) => void} */
  #enter(state, time) {
    stopTimer(this.#timer);
    for (const undo of this.#undoFill.splice(0)) undo();
    if (this.playState === "finished") this.#outcome = outcome();
    this.playState = state;
    this.#time = time;
    this.#since = now();
    const left = (this.playbackRate < 0 ? time : this.#end - time) / Math.abs(this.playbackRate);
    if (state === "running" && Number.isFinite(left)) this.#timer = startTimer(() => this.finish(), left);
  }

  /** Puts the styles that it ends on into the element's own, and gives the ways to take them out again. */
  #applyStyles() {
    const { effect } = this;
    const style = /** @type {HTMLElement | null | undefined} */ (effect?.target)?.style;
    if (!effect || !style || effect.pseudoElement) return [];
    const { direction = "", iterations } = effect.getComputedTiming();
    const isForwards = this.playbackRate >= 0;
    const turnsBack = isForwards && direction.startsWith("alternate") && iterations % 2 === 0;
    const endsOnLast = isForwards !== (direction.endsWith("reverse") !== turnsBack);
    return stylesAt(effect.getKeyframes(), endsOnLast).map(([property, value]) => {
      const before = style.getPropertyValue(property);
      style.setProperty(property, value);
      const filled = style.getPropertyValue(property);
      return () => style.getPropertyValue(property) === filled && style.setProperty(property, before);
    });
  }

  /** @param {"finish" | "cancel"} type */
  #announce(type) {
    startTimer(() => {
      const event = new NativeEvent(type);
      dispatch(this, event);
      this[`on${type}`]?.(event);
    });
  }
}

if (lacks(Element.prototype, "animate")) {
  defineMissing(window, { Animation, KeyframeEffect });
  defineMissing(Element.prototype, {
    /** @type {(this: Element, keyframes: Keyframes, options?: number | KeyframeAnimationOptions) => Animation} */
    animate(keyframes, options) {
      const animation = new Animation(new KeyframeEffect(this, keyframes, options));
      animation.id = (typeof options === "object" && options?.id) || "";
      animation.play();
      return animation;
    },
  });
}
