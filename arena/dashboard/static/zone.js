// Times are typed in the visitor's own zone, unless they name another. The server cannot know it.

for (const field of document.querySelectorAll("input[name=timezone][data-own]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
