// The sliders, and the model's answer to them.
const PAUSE = 250; // milliseconds without a move, after which the figures are drawn

for (const dial of all(".dial")) {
  const [box, slider] = dial.querySelectorAll("input");
  const [low, high, knee] = ["low", "high", "knee"].map((name) => Number(slider.dataset[name]));
  const warp = (value) => (knee ? Math.asinh(value / knee) : value);
  const span = warp(high) - warp(low);
  const place = () => {
    slider.value = span ? (100 * (warp(Number(box.value.replace(",", "."))) - warp(low))) / span : 0;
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
  const [numbers, slices, spoken, moved] = ["prediction", "slices", "spoken", "moved"].map((id) => document.getElementById(id));
  const conditions = () => String(new URLSearchParams(new FormData(form)));
  const address = (page, asked) => `${form.dataset.asks.replace("/prediction", page)}&${asked}`;
  let pause;

  // One question at a time, until the answer is that of the boxes as they stand.
  async function ask() {
    clearTimeout(pause);
    slices.ariaBusy = "true";
    if (numbers.ariaBusy === "true") return;
    numbers.ariaBusy = "true";
    let asked;
    while (asked !== conditions()) {
      asked = conditions();
      numbers.innerHTML = await fetched(address("/prediction", asked));
    }
    history.replaceState(null, "", address("/explore", asked));
    spoken.textContent = numbers.firstElementChild.textContent;
    numbers.ariaBusy = "false";
    pause = setTimeout(draw, PAUSE, asked);
  }
  async function draw(asked) {
    const figures = await fetched(address("/slices", asked));
    if (asked === conditions()) Object.assign(slices, { innerHTML: figures, ariaBusy: "false" });
  }
  form.addEventListener("input", ({ target }) => {
    all("input[type=hidden]").forEach((other) => other.name === target.name && (other.value = target.value));
    moved.hidden &&= ["across", "up"].includes(target.name);
    ask();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
}
