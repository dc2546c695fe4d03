// Buttons, switches and menus. Each of the last two gives its `element`, and its `setting` for the address.

const button = (text, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, text);
const field = (label, control, kind = "") => el(`label.field${kind}`, {}, el("span", {}, label), control);

/** Radio buttons that look like one switch. */
function choice(label, options, onChange) {
  const [texts, values] = [Object.keys(options), Object.values(options)];
  const radios = values.map((value) => el("input", { type: "radio", name: label, autocomplete: "off", onchange: () => onChange(value) }));
  radios[0].checked = true;
  return {
    element: el(".field", { role: "radiogroup", "aria-label": label },
      el("span", {}, label), el(".choice", {}, texts.map((text, k) => el("label", {}, radios[k], el("span", {}, text))))),
    setting: oneOf(texts, () => radios.findIndex(({ checked }) => checked), (k) => {
      radios[k].checked = true;
      onChange(values[k]);
    }),
  };
}

function menu(options, onChange) {
  const select = el("select", { autocomplete: "off", onchange: () => onChange(select.selectedIndex) });
  return {
    element: fill(select, options.map((text) => el("option", {}, text))),
    setting: oneOf(options, () => select.selectedIndex, (k) => onChange((select.selectedIndex = k))),
  };
}
