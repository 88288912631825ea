// @ts-check
// The gallery of examples, each with its picture and what it teaches, and the button that opens it.
import { h, setText } from "./dom.js";

/** @returns {import("./form.js").Control} */
export function gallery(model, { label, cards, request }) {
  const choose = (text) => {
    dialog.close();
    model.send({ ...request, text });
  };
  const buttons = cards.map(({ value, title, line, thumbnail }) =>
    h(
      "button",
      { onclick: () => choose(value) },
      thumbnail && h("img", { src: model.transport.addressOf(thumbnail), alt: "", loading: "lazy" }),
      h("b", {}, title),
      h("span", {}, line),
    ),
  );
  const shelf = (title, isOnIt) => {
    const own = buttons.filter((_, index) => isOnIt(cards[index]));
    return own.length > 0 && [h("h3", {}, title), h("div.cards", {}, own)];
  };
  const dialog = h(
    "dialog.gallery",
    { "aria-label": "Gallery of problems", onclick: ({ target }) => target === dialog && dialog.close() },
    h(
      "div",
      {},
      h("button.close", { onclick: () => dialog.close() }, "Close"),
      shelf("Your own", ({ isExample }) => !isExample),
      shelf("From the data folder", ({ isFromData }) => isFromData),
      shelf("Examples", ({ isExample, isFromData }) => isExample && !isFromData),
    ),
  );
  const name = h("span");
  const onclick = () => {
    dialog.showModal();
    buttons.find((button) => button.ariaCurrent === "true")?.focus();
  };
  const opener = h("button.opener", { "aria-haspopup": "dialog", onclick }, name, h("i", {}, "Gallery…"));
  const show = ({ value }) => {
    setText(name, cards.find((card) => card.value === value)?.title ?? "");
    buttons.forEach((button, index) => (button.ariaCurrent = `${cards[index].value === value}`));
  };
  return { element: h("div.field", {}, h("span", {}, label), opener, dialog), show };
}
