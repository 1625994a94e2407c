// A lesson's text (see bnapp/features/lessons/markup.py): a string, or a tree of known elements.

const MATHML = "http://www.w3.org/1998/Math/MathML";
const TEXT_TAGS = new Set(["span", "em", "strong", "code"]);
const MATH_TAGS = new Set([
  "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle",
  "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mpadded", "mphantom", "menclose",
]);
const MATH_ATTRIBUTES = new Set([
  "display", "displaystyle", "scriptlevel", "mathvariant", "accent", "linethickness",
  "stretchy", "fence", "form", "largeop", "movablelimits", "minsize", "maxsize", "lspace", "rspace", "width", "columnalign", "notation",
]);

export function drawn(text) {
  if (typeof text === "string") return document.createTextNode(text);
  const { tag, attributes, children } = text;
  const element = MATH_TAGS.has(tag) ? document.createElementNS(MATHML, tag) : document.createElement(TEXT_TAGS.has(tag) ? tag : "span");
  for (const [name, value] of Object.entries(attributes)) if (MATH_ATTRIBUTES.has(name)) element.setAttribute(name, value);
  element.append(...children.map(drawn));
  return element;
}

export const wordsOf = (text) => drawn(text).textContent;
