// The Cache API, kept in an IndexedDB database.

import { defineMissing } from "../page/core/define.js";

/** @typedef {{ url: string, init: ResponseInit, body: ArrayBuffer }} Entry */

const DATABASE = "hermes-cache-storage";
/** Each cache has this entry, so that an empty one exists too. It sorts before every URL. */
const MARKER = "";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {<T>(mode: IDBTransactionMode, use: (entries: IDBObjectStore) => IDBRequest<T>) => Promise<T>} */
async function withEntries(mode, use) {
  if (!database) {
    const opening = indexedDB.open(DATABASE, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("entries");
    database = resultOf(opening);
  }
  return resultOf(use((await database).transaction("entries", mode).objectStore("entries")));
}

/** Every entry's key, which is its cache's name and its URL. */
const allKeys = async () =>
  /** @type {string[][]} */ (await withEntries("readonly", (entries) => entries.getAllKeys()));

/** @type {(request: RequestInfo | URL) => Request} */
const toRequest = (request) => (request instanceof Request ? request : new Request(request));

/** @type {(url: string, options?: CacheQueryOptions) => string} */
const comparable = (url, options) => url.replace(options?.ignoreSearch ? /[?#].*/ : /#.*/, "");

class Cache {
  #name;

  /** @param {string} name */
  constructor(name) {
    this.#name = name;
  }

  /** @type {(request?: RequestInfo | URL, options?: CacheQueryOptions) => Promise<string[][]>} */
  async #find(request, options) {
    const wanted = request === undefined ? null : toRequest(request);
    if (wanted && wanted.method !== "GET" && !options?.ignoreMethod) return [];
    const fits = (/** @type {string} */ url) => !wanted || comparable(url, options) === comparable(wanted.url, options);
    return (await allKeys()).filter(([name, url]) => name === this.#name && url !== MARKER && fits(url));
  }

  /** @type {(request?: RequestInfo | URL, options?: CacheQueryOptions) => Promise<Response[]>} */
  async matchAll(request, options) {
    const read = async (/** @type {string[]} */ key) => {
      /** @type {Entry} */
      const { url, init, body } = await withEntries("readonly", (entries) => entries.get(key));
      return Object.defineProperty(new Response(body.byteLength > 0 ? body : null, init), "url", { value: url });
    };
    return Promise.all((await this.#find(request, options)).map(read));
  }

  /** @type {(request: RequestInfo | URL, options?: CacheQueryOptions) => Promise<Response | undefined>} */
  async match(request, options) {
    return (await this.matchAll(request, options))[0];
  }

  /** @type {(request?: RequestInfo | URL, options?: CacheQueryOptions) => Promise<Request[]>} */
  async keys(request, options) {
    return (await this.#find(request, options)).map(([, url]) => new Request(url));
  }

  /** @type {(request: RequestInfo | URL, response: Response) => Promise<void>} */
  async put(request, response) {
    const { url, method } = toRequest(request);
    const { status, statusText } = response;
    if (method !== "GET" || !url.startsWith("http") || status === 206 || status === 0)
      throw new TypeError("Only a whole, readable response to a GET over HTTP can be cached.");
    const init = { status, statusText, headers: Array.from(response.headers) };
    const entry = { url: response.url, init, body: await response.arrayBuffer() };
    await withEntries("readwrite", (entries) => entries.put(entry, [this.#name, comparable(url)]));
  }

  /** @param {Iterable<RequestInfo | URL>} requests */
  async addAll(requests) {
    const wanted = Array.from(requests, toRequest);
    const responses = await Promise.all(wanted.map((request) => fetch(request)));
    if (!responses.every((response) => response.ok)) throw new TypeError("A request failed, so nothing was cached.");
    await Promise.all(wanted.map((request, at) => this.put(request, responses[at])));
  }

  /** @param {RequestInfo | URL} request */
  add(request) {
    return this.addAll([request]);
  }

  /** @type {(request: RequestInfo | URL, options?: CacheQueryOptions) => Promise<boolean>} */
  async delete(request, options) {
    return remove(await this.#find(request, options));
  }
}

/** @param {string[][]} keys */
async function remove(keys) {
  await Promise.all(keys.map((key) => withEntries("readwrite", (entries) => entries.delete(key))));
  return keys.length > 0;
}

class CacheStorage {
  /** @param {string} name */
  async open(name) {
    await withEntries("readwrite", (entries) => entries.put(null, [String(name), MARKER]));
    return new Cache(String(name));
  }

  async keys() {
    return (await allKeys()).filter(([, url]) => url === MARKER).map(([name]) => name);
  }

  /** @param {string} name */
  async has(name) {
    return (await this.keys()).includes(String(name));
  }

  /** @param {string} name */
  async delete(name) {
    return remove((await allKeys()).filter(([cache]) => cache === String(name)));
  }

  /** @type {(request: RequestInfo | URL, options?: MultiCacheQueryOptions) => Promise<Response | undefined>} */
  async match(request, options) {
    for (const name of options?.cacheName === undefined ? await this.keys() : [options.cacheName]) {
      const response = await new Cache(name).match(request, options);
      if (response) return response;
    }
  }
}

if (window.isSecureContext) defineMissing(window, { Cache, CacheStorage, caches: new CacheStorage() });
