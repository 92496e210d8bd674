// A select menu, in a message or a modal. A native one cannot show descriptions.

import { createElement } from "./dom.js";
import { state } from "./state.js";

export const STRING_SELECT = 3;
export const USER_SELECT = 5;

export const formatLabel = ({ emoji, label }) => [emoji?.name, label].filter(Boolean).join(" ");

function listOptions(data) {
  if (data.type === STRING_SELECT) return data.options;
  const defaultUserIds = (data.default_values ?? []).map((user) => String(user.id));
  return state.seats.map(({ id, name }) => ({
    label: name,
    value: id,
    default: defaultUserIds.includes(id),
  }));
}

export class Select {
  /** `onChoose` is called when a choice is complete. A modal omits it and reads `values`. */
  constructor(data, onChoose = null) {
    this.options = listOptions(data);
    this.minCount = data.required === false && !onChoose ? 0 : (data.min_values ?? 1);
    this.maxCount = data.max_values ?? 1;
    this.placeholder = data.placeholder ?? "Make a selection";
    this.onChoose = onChoose;
    this.values = this.getDefaultValues();
    this.menu = null;
    this.toggleButton = createElement("button.select-face", {
      type: "button",
      disabled: Boolean(data.disabled),
      "aria-haspopup": "listbox",
      onclick: () => (this.menu ? this.cancelSelection() : this.openMenu()),
    });
    this.node = createElement(
      "div.select",
      { "data-placeholder": this.placeholder, onkeydown: (event) => this.onKeyDown(event) },
      this.toggleButton,
    );
    // Use click, not mousedown: closing shifts the layout, so the click would miss its target.
    this.onDocumentClick = (event) =>
      event.composedPath().includes(this.node) || this.cancelSelection();
    this.renderSelection();
  }

  getDefaultValues() {
    return this.options.filter((option) => option.default).map((option) => option.value);
  }

  openMenu() {
    this.rows = this.options.map((option) =>
      createElement(
        "button.option",
        { type: "button", role: "option", onclick: () => this.toggleValue(option.value) },
        createElement("span.option-label", { "data-label": option.label }, formatLabel(option)),
        option.description && createElement("small", {}, option.description),
      ),
    );
    const onclick = () => this.commitSelection();
    this.doneButton = createElement(
      "button.button.primary.done",
      { type: "button", onclick },
      "Done",
    );
    const range =
      this.minCount === this.maxCount ? this.maxCount : `${this.minCount} to ${this.maxCount}`;
    const isMultiple = this.maxCount > 1;
    this.menu = createElement(
      "div.menu",
      {},
      createElement(
        "div.options",
        { role: "listbox", "aria-multiselectable": String(isMultiple) },
        this.rows,
      ),
      isMultiple &&
        createElement("footer", {}, createElement("small", {}, `Choose ${range}`), this.doneButton),
    );
    this.node.append(this.menu);
    this.renderSelection();
    this.menu.scrollIntoView({ block: "nearest" });
    document.addEventListener("click", this.onDocumentClick);
  }

  toggleValue(value) {
    const otherValues = this.values.filter((other) => other !== value);
    const wasSelected = otherValues.length < this.values.length;
    if (this.maxCount === 1) {
      this.values = wasSelected && this.minCount === 0 ? [] : [value];
      this.commitSelection();
    } else {
      this.values = wasSelected ? otherValues : [...otherValues, value];
      this.renderSelection();
    }
  }

  async commitSelection() {
    this.closeMenu();
    this.toggleButton.focus({ preventScroll: true });
    if (!this.onChoose) return;
    await this.onChoose(this.values);
    // Reset to the defaults. The bot edits the message if the selection should persist.
    this.cancelSelection();
  }

  cancelSelection() {
    if (this.onChoose) this.values = this.getDefaultValues();
    this.closeMenu();
  }

  closeMenu() {
    document.removeEventListener("click", this.onDocumentClick);
    this.menu?.remove();
    this.menu = null;
    this.renderSelection();
  }

  onKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!this.menu || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (step) {
      const focusableButtons = [...this.menu.querySelectorAll("button:enabled")];
      focusableButtons
        .at((focusableButtons.indexOf(document.activeElement) + step) % focusableButtons.length)
        .focus();
    } else {
      this.cancelSelection();
      this.toggleButton.focus();
    }
  }

  renderSelection() {
    const selection = this.options.filter((option) => this.values.includes(option.value));
    this.toggleButton.textContent = selection.map(formatLabel).join(", ") || this.placeholder;
    this.toggleButton.classList.toggle("unset", selection.length === 0);
    this.toggleButton.ariaExpanded = String(Boolean(this.menu));
    if (!this.menu) return;
    const isAtMaximum = this.maxCount > 1 && selection.length >= this.maxCount;
    this.rows.forEach((row, index) => {
      const isSelected = selection.includes(this.options[index]);
      row.ariaSelected = String(isSelected);
      row.disabled = isAtMaximum && !isSelected;
    });
    this.doneButton.disabled = selection.length < this.minCount;
  }
}
