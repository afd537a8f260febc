// Draws the pages of a PDF as they come near the viewport, at the resolution of the screen, and lets the others go.

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
/** @type {Set<Element>} */
const near = new Set();
/** @type {WeakSet<Element>} */
const fitted = new WeakSet();

/**
 * Spaces the letters of each piece of text, so that it lies over the same words in the picture.
 * @param {Element} sheet
 */
function fitText(sheet) {
  for (const piece of sheet.querySelectorAll("span")) {
    const text = piece.textContent.trimEnd();
    ruler.font = `${piece.parentElement?.style.fontSize} sans-serif`;
    const spare = Number.parseFloat(piece.style.width) - ruler.measureText(text).width;
    piece.style.letterSpacing = `${spare / Math.max(1, [...text].length)}px`;
  }
  fitted.add(sheet);
}

/** @param {Element} sheet */
function draw(sheet) {
  const picture = /** @type {HTMLImageElement} */ (sheet.firstElementChild);
  const source = `${picture.dataset.source}${Math.round(sheet.clientWidth * devicePixelRatio)}`;
  if (picture.src !== source) picture.src = source;
  if (!fitted.has(sheet)) fitText(sheet);
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) near.add(target);
      else if (near.delete(target)) target.firstElementChild?.removeAttribute("src");
    }
    near.forEach(draw);
  },
  { rootMargin: "150% 0px" },
);
for (const sheet of document.querySelectorAll(".sheet")) observer.observe(sheet);
addEventListener("resize", () => near.forEach(draw));
