// Uploads, unsaved changes, folded sections and progress. Every result comes from the server.

all("[data-submits]").forEach((field) => field.addEventListener("change", () => field.form.requestSubmit()));
// A file that misses its box would replace the page.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, (event) => event.target.type === "file" || event.preventDefault());
}
document.querySelector(".error[tabindex]")?.focus();

// The browser asks before anything that was typed, and is not being sent, would be lost.
const typed = (form) => String(new URLSearchParams(new FormData(form)));
const watched = all("form[method=post]:not([enctype], [data-may-be-left], [data-looks])");
const asLoaded = new Map(watched.map((form) => [form, "unsaved" in form.dataset ? null : typed(form)]));
let sent = null;
addEventListener("submit", (event) => {
  if (sent === event.target) return event.preventDefault(); // a double click
  sent = event.target;
  setTimeout(() => (sent = null), 1000);
});
addEventListener("beforeunload", (event) => {
  if (watched.some((form) => form !== sent && typed(form) !== asLoaded.get(form))) event.preventDefault();
});

function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  target?.closest("details")?.setAttribute("open", "");
}
all("a[href^='#']").forEach((link) => link.addEventListener("click", () => setTimeout(unfold)));
unfold();

for (const progress of all("[data-follows]")) {
  (async function follow() {
    const stages = await fetched(progress.dataset.follows);
    if (!stages.trim()) return location.reload();
    progress.innerHTML = stages;
    setTimeout(follow, 700);
  })();
}
