// Reads a page of search results: by an engine's selectors, or else by the shape that such pages share.

import { isVisible } from "../a11y/visibility.js";
import { attribute, body, closest, collapseWhitespace, queryAll, tagOf, textContent } from "../core/dom.js";
import { Failure, quote, shorten } from "../core/failure.js";
import { parentOf } from "../core/tree.js";
import { textRows } from "./readers.js";

/** @typedef {import("../protocol.d.ts").SearchEngine} Engine */

const HEADINGS = "h1,h2,h3,h4,[role=heading]";
const AROUND_RESULTS = "nav,footer,aside,[role=navigation],[role=contentinfo],[role=banner],body > header";
const AD_NAME = /(^|[\s_-])(ads?|advert\w*|sponsor\w*|promoted)([\s_-]|$)/i;
const AD_LABEL = /^(ad|ads|sponsored|promoted|advertisement|anzeige|광고|广告|廣告|推广)$/i;
const CHALLENGE = ".g-recaptcha,.h-captcha,.cf-turnstile,#challenge-form,iframe[src*=captcha],[id*=captcha i]";
const CHALLENGE_WORDS =
  /unusual traffic|not a robot|verify (that )?you are (a )?human|安全验证|비정상적인 (검색|접근)|자동 ?입력 ?방지/i;
const SHOWN_ADDRESS = /^(?:https?:\/\/)?((?:[\p{L}\d-]+\.)+\p{L}{2,})(?=$|\/| ?[›>»])/u;
const MIN_RESULTS = 2;

/** @param {Element} element */
const linesOf = (element) => textRows(element).map(([, line]) => line);

/**
 * Some engines keep their results hidden until a script has run.
 * @param {Element} element
 */
const textOf = (element) =>
  collapseWhitespace(linesOf(element).join(" ")) ||
  (isVisible(element) ? "" : collapseWhitespace(textContent(element)));

/** @type {(title: Element) => HTMLAnchorElement | undefined} */
const linkOf = (title) => /** @type {any} */ (closest(title, "a[href]") ?? queryAll(title, "a[href]")[0]);

/**
 * For each title, the largest element that holds no other.
 * @param {Element[]} titles
 */
function cardsOf(titles) {
  /** @type {Map<Element, number>} */
  const counts = new Map();
  /** @type {(element: Element | null) => Element[]} */
  const lineage = (element) => (element && tagOf(element) !== "body" ? [element, ...lineage(parentOf(element))] : []);
  for (const above of titles.flatMap(lineage)) counts.set(above, (counts.get(above) ?? 0) + 1);
  return titles.map(
    (title) =>
      lineage(title)
        .slice(0, titles.length > 1 ? undefined : 4)
        .findLast((above) => counts.get(above) === 1) ?? title,
  );
}

/** @type {(titles: Element[], engine: Partial<Engine>) => import("../protocol.d.ts").SearchResult[]} */
function read(titles, engine) {
  const cards = cardsOf(titles);
  return titles.flatMap((element, i) => {
    const [card, title, lines] = [cards[i], textOf(element), linesOf(cards[i])];
    const isAd = engine.ads
      ? closest(element, engine.ads)
      : AD_NAME.test(`${attribute(card, "class")} ${attribute(card, "id")}`) ||
        queryAll(card, "span,small,em,b,div,p").some((label) => AD_LABEL.test(collapseWhitespace(textContent(label))));
    const holder = engine.address ? closest(element, `[${engine.address}^=http]`) : null;
    const url = (holder && attribute(holder, engine.address ?? "")) || linkOf(element)?.href;
    if (isAd || !url || !title) return [];
    const named = engine.snippet ? queryAll(card, engine.snippet).map(textOf).find(Boolean) : undefined;
    const longest = lines
      .map((line) => collapseWhitespace(line.replace(title, "")))
      .sort((a, b) => b.length - a.length)[0];
    const shown = [...queryAll(card, "cite").map(textOf), ...lines.filter((line) => line !== title)];
    const site = shown.map((line) => SHOWN_ADDRESS.exec(line)?.[1]).find(Boolean) ?? "";
    return [{ title: shorten(title, 200), url, site, snippet: shorten(named ?? longest ?? "", 400) }];
  });
}

/** The largest group of links that are marked up alike and look like titles. */
function likelyTitles() {
  /** @type {Map<string, { links: Element[], score: number }>} */
  const families = new Map();
  for (const link of queryAll(document, "a[href]")) {
    const text = isVisible(link) && !closest(link, AROUND_RESULTS) ? textOf(link) : "";
    const inner = queryAll(link, HEADINGS)[0];
    const isHeading = inner || closest(link, HEADINGS);
    if (
      text.length < (isHeading ? 2 : 8) ||
      /^(#|javascript:)/.test(attribute(link, "href") ?? "") ||
      /^(https?:\/\/|www\.)\S+$/.test(text)
    )
      continue;
    const parent = parentOf(link) ?? link;
    const shape =
      [link, parent].map((at) => `${tagOf(at)}.${attribute(at, "class")?.trim().split(/\s+/)[0]}`).join() +
      tagOf(parentOf(parent) ?? link);
    const family = families.get(shape) ?? { links: [], score: 0 };
    family.links.push(inner ?? link);
    family.score += Math.min(text.length, 60) * (isHeading ? 4 : 1);
    families.set(shape, family);
  }
  return (
    [...families.values()].filter(({ links }) => links.length >= MIN_RESULTS).sort((a, b) => b.score - a.score)[0]
      ?.links ?? []
  );
}

/**
 * @param {{ engines: Engine[] }} known
 * @returns {import("../protocol.d.ts").SearchPage}
 */
export function searchResults({ engines }) {
  /** @type {(engine: Engine, key: keyof Engine) => Element[]} */
  const find = (engine, key) => {
    try {
      return engine[key] ? queryAll(document, engine[key]) : [];
    } catch {
      throw new Failure(
        "invalid_args",
        `In settings.toml, the ${key} of the engine ${quote(engine.name)} is not a CSS selector.`,
      );
    }
  };
  for (const engine of engines.filter((each) => find(each, each.page ? "page" : "title").length > 0)) {
    const titles = find(engine, "title").filter((title, i, all) => linkOf(title) && !all[i - 1]?.contains(title));
    const results = read(titles, engine);
    if (results.length > 0 || find(engine, "empty").length > 0) return { results, outcome: "known" };
  }
  const root = body();
  const mentions = (/** @type {string | null | undefined} */ text) =>
    text && queryAll(document, "noscript").some((hint) => hint.innerHTML.includes(text));
  if (engines.some((engine) => find(engine, "challenge").length > 0)) return { results: [], outcome: "challenge" };
  const results = read(likelyTitles(), {});
  const isChallenge =
    queryAll(document, CHALLENGE).length > 0 ||
    (root && CHALLENGE_WORDS.test(textOf(root))) ||
    engines.some((engine) => mentions(engine.challenge_text));
  return isChallenge && results.length < 4 ? { results: [], outcome: "challenge" } : { results, outcome: "guessed" };
}
