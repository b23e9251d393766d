// Makes elements. Text from the map only ever goes into text nodes and attributes.
"use strict";

/** @typedef {Node | string} Content */

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector */
const all = selector => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {string} tag @param {string} className @param {...Content} children */
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Content} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS(byId("wires").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A button's key lets the focus come back to it after the page is drawn anew.
 * @param {string} className @param {string} key @param {(event: MouseEvent) => void} onClick @param {...Content} children
 */
function button(className, key, onClick, ...children) {
  const element = html("button", className, ...children);
  element.dataset.key = key;
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} key @returns {HTMLElement | null} */
const byKey = key => document.querySelector(`[data-key="${CSS.escape(key)}"]`);

/** @param {HTMLElement} element @param {string | undefined} colour */
function toned(element, colour) {
  if (colour) element.style.setProperty("--tone", colour);
  return element;
}

/** Keeps a name that runs right to left from reordering the text around it. @param {string} text */
const isolated = text => html("bdi", "", text);

/** @param {number} n @param {string} noun */
const counted = (n, noun, plural = noun + "s") => `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

/** @template T @param {Iterable<T>} items */
const distinct = items => [...new Set(items)];
