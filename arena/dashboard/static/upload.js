// The form for a bot's files: they can be dropped anywhere on the page, its progress is shown, and
// after a refusal they stay chosen. Without this it is an ordinary form.

const form = document.querySelector("form.upload");
if (form) improve();

function improve() {
  const input = form.elements.file;
  const [zone, bar, status, problem] = [".drop", "progress", "[role=status]", "[role=alert]"].map((each) => form.querySelector(each));
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  let sending = false;

  function refuse(reason) {
    sending = false;
    status.textContent = "";
    bar.hidden = true;
    problem.textContent = reason;
    problem.hidden = !reason;
  }

  zone.querySelector("b").textContent = "Drop your bot's file here, or a zip of its folder";
  input.addEventListener("change", () => sending || refuse(""));
  // A browser tells of no change if the same file is chosen again, though it may have been mended.
  input.addEventListener("click", () => sending || (input.value = ""));
  document.addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.classList.remove("over");
    if (sending) return;
    const isFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    refuse(isFolder ? "That is a folder. Make a zip of it, and drop that." : "");
    if (!isFolder) input.files = event.dataTransfer.files;
    form.querySelector(":invalid, button").focus({ preventScroll: true });
    form.scrollIntoView({ block: "center" });
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (sending) return;
    const most = Number(input.dataset.mostBytes);
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    refuse(size > most ? `That is ${size.toLocaleString("en")} bytes, and an upload has at most ${most.toLocaleString("en")}.` : "");
    if (size <= most) send();
  });

  function send() {
    const request = new XMLHttpRequest(); // `fetch` does not tell how much has been sent.
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.upload.onload = () => (status.textContent = "Unpacking…");
    request.onerror = () => refuse("The upload was cut off. If you have changed the file since you chose it, choose it again.");
    request.onload = () => {
      if (request.status === 200) return location.assign(request.responseURL);
      const said = request.response?.querySelector("main > [role=alert], .narrow h1 + p");
      refuse(said?.textContent ?? `The upload was refused, with status ${request.status}. If that lasts, tell the organiser.`);
    };
    request.open("POST", form.action);
    request.responseType = "document";
    request.send(new FormData(form));
    sending = true;
    status.textContent = "Sending…";
    bar.value = 0;
    bar.hidden = false;
  }

  addEventListener("pageshow", (event) => event.persisted && refuse(""));
}
