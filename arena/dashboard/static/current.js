// Keeps the page's `#current` as the server last drew it, and fires "current" when that changes.

const RETRY_MS = 3000;
const current = document.getElementById("current");
const stale = document.getElementById("stale");
let stream, retry;

function listen() {
  stream?.close();
  clearTimeout(retry);
  // A browser has only six connections to a host, so a tab that is out of sight gives its own up.
  if (document.hidden) return;
  const query = new URLSearchParams(location.search);
  query.set("html", "1");
  stream = new EventSource(`/events${location.pathname}?${query}`);
  stream.onmessage = (event) => show(JSON.parse(event.data));
  stream.addEventListener("stale", () => (stale.hidden = false));
  stream.addEventListener("closed", () => location.reload());
  stream.onerror = () => {
    stale.hidden = false;
    stream.close();
    retry = setTimeout(tryAgain, RETRY_MS);
  };
}

// A stream does not say why it was refused. If the visitor may no longer see the page, it goes.
async function tryAgain() {
  const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (response && !response.ok && response.status < 500) location.reload();
  else listen();
}

/** A page may link to one bot many times, and the keyboard must keep its place among them. */
function alike({ tagName, href, value }) {
  const same = (each) => each.tagName === tagName && each.href === href && each.value === value;
  return [...current.querySelectorAll("a, button, .scroll")].filter(same);
}

function show(html) {
  const { activeElement: focused } = document;
  const place = alike(focused).indexOf(focused);
  const scrolled = [...current.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  current.innerHTML = html; // The server's template has escaped it.
  current.querySelectorAll(".scroll").forEach((box, i) => (box.scrollLeft = scrolled[i] ?? 0));
  alike(focused)[place]?.focus({ preventScroll: true });
  stale.hidden = true;
  document.dispatchEvent(new Event("current"));
}

document.addEventListener("visibilitychange", listen);
listen();
