// Makes old elements like fresh ones. An element that has a counterpart stays, and with it what the reader did to it.

const READER_ATTRIBUTES = new Set(["open", "name", "style", "tabindex", "aria-current", "data-filtered"]);

// `twins` maps each fresh element that has a key to the old one with that key, wherever that is now.
function morph(old, fresh, twins) {
  if (fresh.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else if (!fresh.hasAttribute("data-keep")) { // a server's stand-in for what has not changed
    copyAttributes(old, fresh);
    const children = counterparts(fresh, [...old.childNodes], twins);
    // A page's rows come without their cards.
    const card = fresh.hasAttribute("data-card") && $(":scope > :is(.tr-card, .tr-said)", old);
    if (card) children.splice(1, 0, card);
    arrange(old, children);
  }
  return old;
}

// A new element may hold old ones, as when a fold forms around some rows.
function withTwins(fresh, twins) {
  if (fresh.firstElementChild) arrange(fresh, counterparts(fresh, [], twins));
  return fresh;
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READER_ATTRIBUTES.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

const identityOf = (node) => node.id || node.dataset?.key;
const shapeOf = (node) => `${node.nodeName} ${node.classList?.value} ${node.type}`;

// The nodes that are to stand for the children of `fresh`. Those without a key pair off by shape, in order.
function counterparts(fresh, oldNodes, twins) {
  const spare = Map.groupBy(oldNodes.filter((node) => !identityOf(node)).reverse(), shapeOf);
  return [...fresh.childNodes].map((child) => {
    const old = identityOf(child) ? twins.get(child) : spare.get(shapeOf(child))?.pop();
    return old ? morph(old, child, twins) : withTwins(child, twins);
  });
}

// Moves as few nodes as it can, since a node that moves loses its scroll position and selection.
function arrange(parent, children) {
  const staying = new Set(children);
  for (const child of [...parent.childNodes]) {
    if (!staying.has(child)) child.remove();
  }
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
