// The what-if panel. It only looks values up, and writes the table's text as text.
(() => {
  const part = (name) => document.getElementById(`what-if-${name}`);
  const data = JSON.parse(part("data").textContent);
  const [startBox, inputBox, slider] = ["start", "input", "value"].map(part);
  const starts = data.groups.flatMap((group) => group.starts);
  const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [360, 210, 56, 14, 10, 42];

  const add = (parent, tag, text = "", className = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
  const shape = (parent, tag, attributes, text = "") => {
    const element = document.createElementNS(part("template").namespaceURI, tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    element.textContent = text;
    return parent.appendChild(element);
  };
  const rounded = (value, digits = 4) => (value === null ? "–" : String(Number(value.toPrecision(digits))));
  const setting = (value) =>
    value === null ? "blank" : typeof value === "number" ? rounded(value, 10) : value;
  const move = () => starts[startBox.selectedIndex].moves[inputBox.selectedIndex];

  const shortened = (text, most) =>
    text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(1 - most / 2)}` : text;

  function plot(parent, title, values, notes, [predicted, low, high], at) {
    const isLabel = typeof values[0] === "string";
    const knee = data.knees[inputBox.selectedIndex];
    const places = values.map((value, n) => (isLabel ? n : knee ? Math.asinh(value / knee) : value));
    const [least, most] = [Math.min(...low), Math.max(...high)];
    const share = (value, from, to) => (to > from ? (value - from) / (to - from) : 0.5);
    const x = (n) => LEFT + (WIDTH - LEFT - RIGHT) * share(places[n], places[0], places.at(-1));
    const y = (value) => HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * share(value, least, most);
    const line = (series) => series.map((value, n) => `${x(n)},${y(value)}`);
    const svg = parent.appendChild(part("template").cloneNode());
    svg.removeAttribute("id");
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
    if (isLabel) {
      values.forEach((_, n) =>
        shape(svg, "line", { class: "bar", x1: x(n), x2: x(n), y1: y(low[n]), y2: y(high[n]) }));
      const anchor = at === 0 ? "start" : at === values.length - 1 ? "end" : "middle";
      shape(svg, "text", { x: x(at), y: HEIGHT - 24, "text-anchor": anchor }, shortened(values[at], 30));
    } else {
      shape(svg, "polygon", { class: "band", points: [...line(low), ...line(high).reverse()].join(" ") });
      shape(svg, "polyline", { class: "curve", points: line(predicted).join(" ") });
      for (const [n, anchor] of [[0, "start"], [values.length - 1, "end"]]) {
        shape(svg, "text", { x: x(n), y: HEIGHT - 24, "text-anchor": anchor }, setting(values[n]));
      }
    }
    const across = shortened(data.inputs[inputBox.selectedIndex], 42) + (knee ? ", log scale" : "");
    shape(svg, "text", { class: "axis", x: (LEFT + WIDTH - RIGHT) / 2, y: HEIGHT - 6 }, across);
    const turned = `translate(12 ${(HEIGHT + TOP - BOTTOM) / 2 + 6}) rotate(-90)`;
    shape(svg, "text", { class: "axis", transform: turned }, shortened(title, 30));
    predicted.forEach((value, n) => {
      const kind = (n === at ? "here " : "") + (notes[n] ? "outside" : "inside");
      const dot = shape(svg, "circle", { class: kind, cx: x(n), cy: y(value), r: n === at ? 6 : 3 });
      shape(dot, "title", {}, setting(values[n]));
    });
    for (const end of [least, most]) {
      shape(svg, "text", { x: LEFT - 10, y: y(end) + 4, "text-anchor": "end" }, rounded(end, 3));
    }
  }

  function show() {
    const start = starts[startBox.selectedIndex];
    const [values, notes, ...columns] = move();
    const at = Number(slider.value);
    const isAtTheStart = values[at] === start.settings[inputBox.selectedIndex];
    part("setting").textContent = setting(values[at]);
    slider.setAttribute("aria-valuetext", setting(values[at]));
    const note = data.notes[notes[at]];
    part("domain").textContent = note ? `Outside the data: ${note}.` : "Within the data.";
    part("domain").className = note ? "warning" : "";
    part("results").replaceChildren();
    data.targets.forEach((target, number) => {
      const withInterval = columns.slice(3 * number, 3 * number + 3);
      const box = add(part("results"), "div");
      const text = add(box, "p", `${target.name}: `);
      add(text, "b", rounded(withInterval[0][at]), "predicted");
      text.append(` ${target.unit} (90 % interval `);
      add(text, "span", rounded(withInterval[1][at]), "low");
      text.append(" to ");
      add(text, "span", rounded(withInterval[2][at]), "high");
      const measured = isAtTheStart ? start.measured?.[number] : null;
      text.append(measured == null ? ")" : `); measured ${rounded(measured)}`);
      if (target.verdict) add(box, "p", target.verdict, "warning");
      const predicted = (series) => series.filter((_, n) => withInterval[0][n] !== null);
      const shown = predicted(values);
      if (shown.includes(values[at])) plot(box, target.axis, shown, predicted(notes), withInterval.map(predicted), shown.indexOf(values[at]));
    });
    part("held").replaceChildren();
    const held = [...start.settings];
    for (const [number, byLabel] of data.properties[inputBox.selectedIndex]) {
      held[number] = Object.hasOwn(byLabel, values[at]) ? byLabel[values[at]] : null;
    }
    data.inputs.forEach((name, number) => {
      if (number === inputBox.selectedIndex) return;
      add(add(part("held"), "li", `${name}: `), "b", setting(held[number]));
    });
  }

  function reset() {
    const values = move()[0];
    const startAt = values.indexOf(starts[startBox.selectedIndex].settings[inputBox.selectedIndex]);
    slider.max = values.length - 1;
    slider.value = startAt < 0 ? values.length >> 1 : startAt;
    show();
  }

  for (const group of data.groups) {
    const heading = Object.assign(add(startBox, "optgroup"), { label: group.name });
    group.starts.forEach((start) => add(heading, "option", start.name));
  }
  data.knees.forEach((_, number) => add(inputBox, "option", data.inputs[number]));
  startBox.addEventListener("change", reset);
  inputBox.addEventListener("change", reset);
  slider.addEventListener("input", show);
  document.addEventListener("casechosen", ({ detail }) => {
    startBox.selectedIndex = Math.max(0, starts.findIndex((start) => start.case === detail));
    reset();
  });
  // After Back, a browser may put its old choices into the boxes without a word.
  addEventListener("pageshow", reset);
  reset();
  part("panel").hidden = false;
})();
