// Writes each `<time>` in the visitor's own zone. The server knows only UTC.

const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const day = { day: "numeric", month: "short" };
const FORMS = {
  moment: { ...day, year: "numeric", ...clock, timeZoneName: "short" },
  day,
  minute: clock,
  second: { ...clock, second: "2-digit" },
};

function localise() {
  for (const time of document.querySelectorAll("time[data-form]")) {
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", FORMS[time.dataset.form]);
  }
}

document.addEventListener("current", localise);
localise();
