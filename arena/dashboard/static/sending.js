// A second click does not send a form again. The server would carry it out only once in any case.

const BUSY_MS = 5000; // The visitor may have stopped the page from loading, and nothing tells us.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), BUSY_MS);
});
