// Making elements. Users' and games' text only ever becomes text nodes.

export const byId = (id) => document.getElementById(id);

export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children.filter(Boolean));
  return element;
}

/** Keeps what has not changed, since eighty cards are slow to draw. */
export function update(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, place) => {
    const was = old[place];
    if (!was) parent.append(child);
    else if (was === child) return;
    else if (was.cloneNode().isEqualNode(child.cloneNode())) update(was, [...child.childNodes]);
    else was.replaceWith(child);
  });
  old.slice(children.length).forEach((was) => was.remove());
}
