// The choice of a case, the folded sections and the enlarged figures.
(() => {
  const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];

  const picker = document.querySelector(".case-picker");
  const columnsOfTheCase = () => all("[data-of-case]").filter((head) => head.dataset.ofCase === picker?.value);

  function showCase(name) {
    for (const box of all(".case-picker")) {
      if ([...box.options].some((option) => option.value === name)) box.value = name;
      all("[data-case]", box.closest(".cases")).forEach((part) => {
        part.hidden = part.dataset.case !== box.value;
      });
    }
    all("[data-of-case]").forEach((head) => head.classList.toggle("your-case", head.dataset.ofCase === picker.value));
  }
  // The history's state outlasts a reload, also where the page may use no storage.
  const remember = () => picker && history.replaceState({ case: picker.value }, "");
  function chooseCase(name) {
    showCase(name);
    remember();
    document.dispatchEvent(new CustomEvent("casechosen", { detail: picker.value }));
  }
  all(".case-picker").forEach((box) => box.addEventListener("change", () => chooseCase(box.value)));
  if (picker) addEventListener("pageshow", () => chooseCase(history.state?.case ?? picker.value));
  addEventListener("hashchange", remember);

  function unfold(hash) {
    const section = document.getElementById(hash.slice(1))?.closest("details");
    section?.setAttribute("open", "");
    const column = columnsOfTheCase().find((head) => section?.contains(head));
    column?.closest("details").setAttribute("open", "");
    setTimeout(() => column?.scrollIntoView({ inline: "center" }));
  }
  all("a[href^='#']").forEach((link) => link.addEventListener("click", () => unfold(link.hash)));
  addEventListener("pageshow", () => location.hash && unfold(location.hash));

  let folded = [];
  addEventListener("beforeprint", () => {
    const parts = [...all(".section"), ...columnsOfTheCase().map((head) => head.closest("details"))];
    folded = parts.filter((part) => !part.open);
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
