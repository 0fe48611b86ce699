// Building the page. Text only ever becomes text nodes, so no name can be markup.

export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

let noticeTimer;

export function notice(text) {
  const box = document.getElementById("notice");
  box.textContent = text;
  box.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (box.hidden = true), 6000);
}

/** A handler that shows its failure to the player. */
export const guarded = (work) => async (event) => {
  event?.preventDefault();
  try {
    await work(event);
  } catch (error) {
    notice(error.message);
  }
};

export const button = (label, work, attributes = {}) =>
  h("button", { type: "button", onclick: guarded(work), ...attributes }, label);

const SUITS = { c: ["♣", "clubs"], d: ["♦", "diamonds"], h: ["♥", "hearts"], s: ["♠", "spades"] };

/** A card by its name, such as "As". Without one it lies face down. */
export function card(name, classes = "") {
  if (!name) return h("span.card.back", { role: "img", "aria-label": "a hidden card" });
  const rank = name[0] === "T" ? "10" : name[0];
  const [sign, suit] = SUITS[name[1]];
  const attributes = { role: "img", "aria-label": `${rank} of ${suit}`, "data-card": name };
  return h(`span.card.${suit}.${classes}`, attributes, h("b", {}, rank), h("i", {}, `${sign}\ufe0e`));
}

/** Resolves to the form's values, or to null if the player backs out. */
export function ask(title, fields, confirm) {
  return new Promise((resolve) => {
    const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
    const form = h("form", { method: "dialog" }, h("h2", {}, title), fields,
      h(".row", {}, h("button.primary", { value: "yes" }, confirm), cancel));
    const dialog = h("dialog", { "aria-label": title }, form);
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "yes" ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}
