// Loads the page again soon, if the arena answers. A blind reload could end on the browser's error.

const RETRY_MS = 3000;

async function tryAgain() {
  const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (response && response.status < 500) location.reload();
  else setTimeout(tryAgain, RETRY_MS);
}

setTimeout(tryAgain, RETRY_MS);
