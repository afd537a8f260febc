// The position that a debugging client has set. The engine has no source of positions, and so no `geolocation`.

/** @typedef {{ latitude: number, longitude: number, accuracy: number }} Place */

const ERROR_CODES = { PERMISSION_DENIED: 1, POSITION_UNAVAILABLE: 2, TIMEOUT: 3 };

/** @type {Place | null} */
let place = null;
/** @type {Map<number, () => void>} */
const watchers = new Map();
let lastWatcher = 0;

/** @type {(found: Function, failed?: Function | null) => Promise<void>} */
async function locate(found, failed) {
  // Only Servo's own `request` asks the browser, which knows what has been granted.
  const { state } = await /** @type {any} */ (navigator.permissions).request({ name: "geolocation" });
  if (state !== "granted") failed?.({ ...ERROR_CODES, code: 1, message: "User denied Geolocation" });
  else if (!place) failed?.({ ...ERROR_CODES, code: 2, message: "Position unavailable" });
  else {
    const coords = { ...place, altitude: null, altitudeAccuracy: null, heading: null, speed: null };
    found({ coords, timestamp: Date.now() });
  }
}

const geolocation = {
  /** @type {(found: Function, failed?: Function | null) => void} */
  getCurrentPosition: (found, failed) => void locate(found, failed),
  /** @type {(found: Function, failed?: Function | null) => number} */
  watchPosition(found, failed) {
    watchers.set(++lastWatcher, () => locate(found, failed));
    locate(found, failed);
    return lastWatcher;
  },
  clearWatch: (/** @type {number} */ id) => void watchers.delete(id),
};

/** @param {Place | null} given */
export function overridePosition(given) {
  if (JSON.stringify(given) === JSON.stringify(place)) return;
  place = given;
  Object.defineProperty(Navigator.prototype, "geolocation", {
    configurable: true,
    enumerable: true,
    get: () => geolocation,
  });
  for (const watcher of watchers.values()) watcher();
}
