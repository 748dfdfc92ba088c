// A second click does not send a form again. The server would carry it out only once in any case.
// A button with `data-ask` first asks that question.

const BUSY_MS = 5000; // The visitor may have stopped the page from loading, and nothing tells us.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const question = event.submitter?.dataset.ask;
  if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), BUSY_MS);
});
