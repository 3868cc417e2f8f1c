// The choice of a case, the folded sections and the enlarged figures.
(() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];

  function showCase(name) {
    for (const picker of all(".case-picker")) {
      if ([...picker.options].some((option) => option.value === name)) picker.value = name;
      all("[data-case]", picker.closest(".cases")).forEach((own) => {
        own.hidden = own.dataset.case !== picker.value;
      });
    }
  }
  function chooseCase({ value }) {
    showCase(value);
    document.dispatchEvent(new CustomEvent("casechosen", { detail: value }));
  }
  all(".case-picker").forEach((own) => own.addEventListener("change", () => chooseCase(own)));
  all(".case-picker").slice(0, 1).forEach(chooseCase);
  addEventListener("pageshow", () => showCase(document.querySelector(".case-picker")?.value));

  const unfold = (hash) =>
    document.getElementById(hash.slice(1))?.closest("details")?.setAttribute("open", "");
  all("a[href^='#']").forEach((link) => link.addEventListener("click", () => unfold(link.hash)));
  if (location.hash) unfold(location.hash);

  let folded = [];
  addEventListener("beforeprint", () => {
    folded = all(".section:not([open])");
    folded.forEach((part) => { part.open = true; });
  });
  addEventListener("afterprint", () => folded.forEach((part) => { part.open = false; }));

  const dialog = document.getElementById("enlarged");
  for (const button of all(".enlarge")) {
    button.addEventListener("click", () => {
      const image = button.querySelector("img").cloneNode();
      image.removeAttribute("width");
      dialog.querySelector("div").replaceChildren(image);
      dialog.showModal();
    });
  }
})();
