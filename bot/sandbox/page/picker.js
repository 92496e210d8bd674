// The panel above the composer: the command's options, help for one of them, and suggestions.

import { createElement } from "./dom.js";

export class Picker {
  constructor(id, onAccept) {
    this.onAccept = onAccept;
    this.items = [];
    // Nothing is highlighted until an arrow key is pressed, so that Enter sends what was typed.
    this.highlightedIndex = -1;
    this.list = createElement("div.suggestions", { id, role: "listbox", tabindex: -1 });
    this.helpNode = createElement("div.guide");
    // Keep the focus in the composer while the picker is clicked.
    const onmousedown = (event) => event.preventDefault();
    this.node = createElement(
      "div.picker",
      { hidden: true, onmousedown },
      this.list,
      this.helpNode,
    );
  }

  get highlightedItem() {
    return this.items[this.highlightedIndex];
  }

  hide() {
    this.showSuggestions([]);
    this.helpNode.replaceChildren();
    this.node.hidden = true;
  }

  showSuggestions(items, emptyText = "") {
    this.items = items;
    this.highlightedIndex = -1;
    const rows = items.map((item) =>
      createElement(
        "div.suggestion",
        { role: "option", onclick: () => this.onAccept(item) },
        createElement("span.suggestion-label", {}, item.label),
        item.note && createElement("small.note", {}, item.note),
        item.help && createElement("small.help", {}, item.help),
      ),
    );
    if (!rows.length && emptyText) rows.push(createElement("p.subtext", {}, emptyText));
    this.list.replaceChildren(...rows);
    this.list.scrollTop = 0;
    this.node.hidden = false;
  }

  /** `providedValues` is keyed by option name; `currentOption` is the option at the caret. */
  showCommandHelp(command, { providedValues = {}, currentOption = null, onOption = null } = {}) {
    const keyboardHint = createElement("small.keys", {}, "↑↓ choose · Tab completes · Enter sends");
    if (!command) return this.helpNode.replaceChildren(keyboardHint);
    const renderChip = (option) => {
      const node = createElement(
        "span.chip",
        { title: option.description, onclick: () => onOption(option) },
        option.required ? option.name : `[${option.name}]`,
      );
      node.classList.toggle("given", option.name in providedValues);
      node.classList.toggle("current", option === currentOption);
      return node;
    };
    const description = currentOption
      ? [
          createElement("strong", {}, currentOption.name),
          currentOption.required ? ": " : " (optional): ",
          currentOption.description,
        ]
      : command.description;
    this.helpNode.replaceChildren(
      createElement(
        "div.chips",
        {},
        createElement("strong", {}, `/${command.name}`),
        command.options.map(renderChip),
      ),
      createElement("p.about", {}, description),
      keyboardHint,
    );
  }

  moveHighlight(step) {
    const itemCount = this.items.length;
    this.highlightedIndex =
      this.highlightedIndex < 0 && step < 0
        ? itemCount - 1
        : (this.highlightedIndex + step + itemCount) % itemCount;
    [...this.list.children].forEach((row, index) => {
      row.ariaSelected = String(index === this.highlightedIndex);
    });
    this.list.children[this.highlightedIndex].scrollIntoView({ block: "nearest" });
  }
}
