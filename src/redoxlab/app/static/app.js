// Uploads, progress and the sliders. Every result comes from the server.
const all = (selector) => [...document.querySelectorAll(selector)];
const FAILED = "redoxlab failed. Its own window says where.";
const GONE = "The app does not answer. Start it again, and open the address that it prints.";

async function fetched(address) {
  const answer = await fetch(address).catch(() => null);
  const problem = answer?.status === 500 ? FAILED : GONE;
  return answer?.ok ? answer.text() : `<p class="error" role="alert">${problem}</p>`;
}

all("[data-submits]").forEach((own) => own.addEventListener("change", () => own.form.submit()));
// A file that misses its box would replace the page.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, (event) => event.target.type === "file" || event.preventDefault());
}
document.querySelector(".error[tabindex]")?.focus();

function unfold() {
  const target = document.getElementById(location.hash.slice(1));
  target?.closest("details")?.setAttribute("open", "");
  target?.querySelector("select")?.focus();
}
all("a[href^='#']").forEach((link) => link.addEventListener("click", () => setTimeout(unfold)));

for (const progress of all("[data-follows]")) {
  (async function follow() {
    const stages = await fetched(progress.dataset.follows);
    if (!stages.trim()) return location.reload();
    progress.innerHTML = stages;
    setTimeout(follow, 700);
  })();
}

for (const dial of all(".dial")) {
  const [box, slider] = dial.querySelectorAll("input");
  const [low, high, knee] = ["low", "high", "knee"].map((name) => Number(slider.dataset[name]));
  const warp = (value) => (knee ? Math.asinh(value / knee) : value);
  const span = warp(high) - warp(low);
  const place = () => {
    slider.value = span ? (100 * (warp(box.valueAsNumber) - warp(low))) / span : 0;
    slider.setAttribute("aria-valuetext", box.value);
  };
  slider.addEventListener("input", () => {
    const warped = warp(low) + (span * slider.value) / 100;
    const value = knee ? knee * Math.sinh(warped) : warped;
    const digits = 2 - Math.floor(Math.log10(knee ? Math.max(value, knee) : high - low || 1));
    const rounded = Number(value.toFixed(Math.min(20, Math.max(0, digits))));
    box.value = { 0: low, 100: high }[slider.value] ?? Math.min(high, Math.max(low, rounded));
    slider.setAttribute("aria-valuetext", box.value);
  });
  box.addEventListener("input", place);
  place();
}

for (const form of all("[data-asks]")) {
  const [answer, spoken] = ["prediction", "spoken"].map((id) => document.getElementById(id));
  const conditions = () => String(new URLSearchParams(new FormData(form)));
  // One question at a time, until the answer is that of the boxes as they stand.
  async function ask() {
    if (answer.ariaBusy === "true") return;
    answer.ariaBusy = "true";
    let asked;
    while (asked !== conditions()) {
      asked = conditions();
      answer.innerHTML = await fetched(`${form.dataset.asks}&${asked}`);
    }
    history.replaceState(null, "", `${form.dataset.asks.replace("/prediction", "/explore")}&${asked}`);
    spoken.textContent = answer.firstElementChild.textContent;
    answer.ariaBusy = "false";
  }
  form.addEventListener("input", ({ target }) => {
    all("input[type=hidden]").forEach((own) => own.name === target.name && (own.value = target.value));
    ask();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
}
