// Elements are built from nodes and strings, never from markup, so a name in a plan always stays text.

const byId = (id) => document.getElementById(id);

function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Nested lists are flattened, and null, false and '' are left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => populate(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const link = (text, click) => html('button', { class: 'link', click }, text);

/** The terms of a <dl>, from pairs of label and value; a pair without a value is left out. */
const terms = (pairs) => pairs.filter(([, value]) => value !== undefined && value !== '')
  .map(([label, value]) => [html('dt', {}, label), html('dd', {}, String(value))]);

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const EXACT = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const compact = (number) => (number < 1e15 ? COMPACT.format(Math.ceil(number)) : number.toExponential(1));
const exact = (number) => (number === undefined || number === null ? undefined : EXACT.format(number));
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? '' : 's'}`;
const clipped = (text, length) => (text.length > length ? `${[...text].slice(0, length - 1).join('')}\u2026` : text);
