// The input for commands and chat messages.

import { trackBusy, callApi, encodeUpload } from "./api.js";
import { createElement } from "./dom.js";
import { ATTACHMENT, findCommand, getOptionValues, getSyntaxError, parseValues } from "./line.js";
import { Picker } from "./picker.js";
import { state } from "./state.js";
import {
  listCommandSuggestions,
  listOptionSuggestions,
  listValueSuggestions,
} from "./suggestions.js";

const AUTOCOMPLETE_DEBOUNCE_MS = 120;

export class Composer {
  /** `sendAction` performs an action in this pane, and rejects if the server returns an error. */
  constructor(name, sendAction) {
    this.sendAction = sendAction;
    this.commands = [];
    this.files = new Map();
    // Both are keyed by seat and channel, so that a sealed order never shows in another seat.
    this.drafts = new Map();
    this.lastSentLines = new Map();
    // Incremented on each picker update, so that a stale autocomplete response is discarded.
    this.latestRequestId = 0;
    this.picker = new Picker(`suggestions-${name}`, (item) => this.acceptSuggestion(item));
    this.input = createElement("input.line", {
      role: "combobox",
      "aria-controls": `suggestions-${name}`,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      oninput: () => this.onInput(),
      onclick: () => this.updateSuggestions(),
      onblur: () => this.closePicker(),
      onkeydown: (event) => this.onKeyDown(event),
      onkeyup: (event) =>
        /^(Arrow(Left|Right)|Home|End)$/.test(event.key) && this.updateSuggestions(),
    });
    this.fileInput = createElement("input", {
      type: "file",
      hidden: true,
      onchange: () => this.attachFile(),
    });
    this.attachmentList = createElement("div.chips.attached");
    this.errorNode = createElement("p.problem", { role: "alert" });
    const keepFocus = (event) => event.preventDefault();
    const renderToolButton = (text, title, onclick) =>
      createElement(
        "button.quiet",
        { title, "aria-label": title, onclick, onmousedown: keepFocus },
        text,
      );
    this.node = createElement(
      "div.composer",
      {},
      this.picker.node,
      this.errorNode,
      this.attachmentList,
      createElement(
        "div.entry",
        {},
        renderToolButton("+", "Commands", () => this.setLine(this.input.value || "/")),
        this.input,
        renderToolButton("↵", "Send", () => trackBusy(this.submitLine())),
      ),
      this.fileInput,
    );
  }

  /** Switch to the current seat in `channelId`, and enable only `commandNames`. */
  setContext(channelId, commandNames) {
    this.node.hidden = !channelId;
    this.commands = state.commands.filter((command) => commandNames.includes(command.name));
    const draftKey = `${state.seat.id} ${channelId}`;
    if (draftKey === this.draftKey) return;
    this.drafts.set(this.draftKey, this.input.value);
    Object.assign(this, { draftKey, channelId });
    this.input.placeholder = this.input.ariaLabel = `Type / for commands, as ${state.seat.name}`;
    this.resetInput(this.drafts.get(draftKey));
  }

  resetInput(line = "") {
    this.input.value = line;
    this.errorNode.textContent = "";
    this.files.clear();
    this.renderFiles();
    this.closePicker();
  }

  closePicker() {
    this.latestRequestId += 1;
    this.picker.hide();
  }

  setLine(line, caretIndex = line.length) {
    this.input.value = line;
    this.input.focus();
    this.input.setSelectionRange(caretIndex, caretIndex);
    if (caretIndex === line.length) this.input.scrollLeft = this.input.scrollWidth;
    this.onInput();
  }

  onInput() {
    this.errorNode.textContent = "";
    if (!this.parseLine().command) this.files.clear();
    this.renderFiles();
    this.updateSuggestions();
  }

  parseLine(line = this.input.value) {
    const command = findCommand(line, this.commands);
    const values = command ? parseValues(line, command) : [];
    const providedValues = { ...getOptionValues(values), ...Object.fromEntries(this.files) };
    const missingOption = command?.options.find(
      (option) => option.required && !(option.name in providedValues),
    );
    return { line, command, values, providedValues, missingOption };
  }

  updateSuggestions() {
    const { line, command, values, providedValues } = this.parseLine();
    this.closePicker();
    if (!line.startsWith("/")) return;
    if (!command || line.length === command.name.length + 1) {
      this.picker.showSuggestions(
        listCommandSuggestions(line, this.commands),
        "No command here matches.",
      );
      this.picker.showCommandHelp(null);
      return;
    }
    const caretIndex = this.input.selectionStart;
    const value = values.find(
      (candidate) =>
        candidate.option && candidate.start <= caretIndex && caretIndex <= candidate.end,
    );
    const usedOptions = values
      .filter((candidate) => candidate.isNamed || candidate !== value)
      .map((candidate) => candidate.option);
    const unusedOptions = command.options.filter(
      (option) => !usedOptions.includes(option) && !this.files.has(option.name),
    );
    const nameSuggestions = listOptionSuggestions(line, caretIndex, unusedOptions);
    const onOption = (option) => this.focusOption(option);
    this.picker.showCommandHelp(command, {
      providedValues,
      currentOption: value?.option,
      onOption,
    });
    this.picker.showSuggestions([
      ...nameSuggestions,
      ...(value ? listValueSuggestions(value) : []),
    ]);
    if (value?.option.autocomplete) {
      trackBusy(this.fetchAutocomplete(command, values, value, nameSuggestions));
    }
  }

  async fetchAutocomplete(command, values, value, nameSuggestions) {
    const requestId = this.latestRequestId;
    await new Promise((resolve) => setTimeout(resolve, AUTOCOMPLETE_DEBOUNCE_MS));
    if (requestId !== this.latestRequestId) return;
    const { choices = [], failure } = await callApi("suggest", {
      seat: state.seat.name,
      place: this.channelId,
      name: command.name,
      option: value.option.name,
      typed: value.text,
      options: getOptionValues(values),
    }).catch((error) => ({ failure: error.message }));
    if (requestId !== this.latestRequestId) return;
    this.picker.showSuggestions(
      [...nameSuggestions, ...listValueSuggestions(value, choices)],
      failure ?? "No suggestions.",
    );
  }

  acceptSuggestion(item) {
    const line = this.input.value;
    const prefix = line.slice(0, item.start) + item.replacement;
    const suffix = line.slice(item.end).trimStart();
    this.setLine(prefix + (suffix && !prefix.endsWith(" ") ? " " : "") + suffix, prefix.length);
    const { missingOption } = this.parseLine();
    if (item.uploadOption) this.focusOption(item.uploadOption);
    else if (item.isComplete && !suffix && missingOption && missingOption.type !== ATTACHMENT) {
      this.focusOption(missingOption);
    }
  }

  /** Move the caret to the value of `option`, appending its name to the line if it is absent. */
  focusOption(option) {
    const { line, values } = this.parseLine();
    const value = values.find((candidate) => candidate.option === option);
    if (option.type === ATTACHMENT) {
      this.uploadOptionName = option.name;
      this.fileInput.click();
    } else if (value) this.setLine(line, value.end);
    else this.setLine(`${line.trimEnd()} ${option.name}:`);
  }

  attachFile() {
    if (this.fileInput.files.length) this.files.set(this.uploadOptionName, this.fileInput.files[0]);
    this.fileInput.value = "";
    this.setLine(this.input.value);
  }

  renderFiles() {
    const chips = [...this.files].map(([name, file]) => {
      const onclick = () => {
        this.files.delete(name);
        this.setLine(this.input.value);
      };
      return createElement(
        "button.chip.given",
        { title: "Remove", onclick },
        `${name}: ${file.name} ×`,
      );
    });
    this.attachmentList.replaceChildren(...chips);
  }

  onKeyDown(event) {
    const { picker } = this;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && picker.items.length) picker.moveHighlight(step);
    else if (step < 0 && !this.input.value) {
      this.setLine(this.lastSentLines.get(this.draftKey) ?? "");
    } else if (event.key === "Escape") this.closePicker();
    else if (event.key === "Tab" && !event.shiftKey && picker.items.length) {
      this.acceptSuggestion(picker.highlightedItem ?? picker.items[0]);
    } else if (event.key === "Enter") {
      const item = picker.highlightedItem ?? (this.parseLine().command ? null : picker.items[0]);
      if (item) this.acceptSuggestion(item);
      else trackBusy(this.submitLine());
    } else return;
    event.preventDefault();
  }

  async submitLine() {
    const { draftKey } = this;
    const parsedLine = this.parseLine(this.input.value.trim());
    const files = new Map(this.files);
    if (!parsedLine.line) return;
    try {
      this.validateLine(parsedLine);
    } catch (error) {
      this.errorNode.textContent = error.message;
      return;
    }
    this.lastSentLines.set(draftKey, parsedLine.line);
    this.resetInput();
    try {
      await this.sendAction(await buildAction(parsedLine, files));
    } catch (error) {
      // Restore the rejected line for editing, unless the input has changed since.
      if (draftKey === this.draftKey && !this.input.value) {
        this.input.value = parsedLine.line;
        this.files = files;
        this.renderFiles();
      }
      this.errorNode.textContent = error.message;
    }
  }

  validateLine({ line, command, values, missingOption }) {
    if (!line.startsWith("/")) return;
    if (!command) {
      const unavailableCommand = findCommand(line, state.commands);
      if (unavailableCommand) {
        throw new Error(`${state.seat.name} cannot use /${unavailableCommand.name} here.`);
      }
      throw new Error(`There is no command ${line.split(" ")[0]}. Type / to see them all.`);
    }
    const syntaxError = getSyntaxError(values, command);
    if (syntaxError) throw new Error(syntaxError);
    if (missingOption) {
      this.focusOption(missingOption);
      throw new Error(`/${command.name} needs “${missingOption.name}”.`);
    }
  }
}

async function buildAction({ line, command, values }, attachedFiles) {
  if (!command) return { kind: "say", text: line };
  const options = getOptionValues(values);
  const files = {};
  for (const [name, file] of attachedFiles) {
    files[name] = await encodeUpload(file, state.uploadMib);
    delete options[name];
  }
  return { kind: "command", name: command.name, options, files };
}
