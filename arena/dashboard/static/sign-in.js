// Fills the form from a sign-in link. Its visitor must still press the button: a mail scanner that
// opens the link signs nobody in, and nor can a link make somebody another person unawares.

function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("token")) return;
  const { elements } = document.querySelector("main form");
  for (const name of ["token", "next"]) elements[name].value = link.get(name) ?? "";
  history.replaceState(null, "", location.pathname + location.search);
  document.getElementById("from-link").hidden = false;
  for (const other of document.querySelectorAll(".otherwise")) other.hidden = true;
  elements.send.focus();
}

addEventListener("hashchange", readLink);
readLink();
