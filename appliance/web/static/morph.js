// Making an element like a fresh copy from the server by changing only what differs, so that focus, scrolling and
// what someone is typing stay. An element with data-scripted belongs to a script, and stays for as long as its id does.

// The page sets these, not the server.
const OWN_ATTRIBUTES = ["aria-busy", "data-settling"];
const afterClosing = new WeakMap();

export function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-scripted")) return;
  if (old.matches("dialog[open]")) return void afterClosing.set(old, fresh); // A question stays as it was asked.
  afterClosing.delete(old);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !OWN_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [had, has] = [[...old.childNodes], [...fresh.childNodes]];
  has.forEach((child, index) => (had[index] ? morph(had[index], child) : old.append(child)));
  had.slice(has.length).forEach((child) => child.remove());
}

document.addEventListener("close", ({ target }) => afterClosing.has(target) && morph(target, afterClosing.get(target)), { capture: true });
