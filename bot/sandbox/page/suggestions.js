// The picker's suggestions for a partially typed line.
// A suggestion is `{label, help, start, end, replacement}`: accepting it replaces that range.

import { ATTACHMENT, quoteValue } from "./line.js";
import { state } from "./state.js";

const BOOLEAN = 5;
const USER = 6;
const CHANNEL = 7;
const ROLE = 8;
const MENTIONABLE = 9;

export function listCommandSuggestions(line, commands) {
  const query = line.slice(1).toLowerCase();
  const getRank = ({ name }) => (name.startsWith(query) ? 0 : 1);
  return commands
    .filter(({ name }) => name.includes(query))
    .sort((a, b) => getRank(a) - getRank(b))
    .map(({ name, description }) => ({
      label: `/${name}`,
      help: description,
      start: 0,
      end: line.length,
      replacement: `/${name} `,
      isComplete: true,
    }));
}

/** Suggest the `unusedOptions` whose names start with the word before `caretIndex`. */
export function listOptionSuggestions(line, caretIndex, unusedOptions) {
  const word = /\S*$/.exec(line.slice(0, caretIndex))[0];
  return unusedOptions
    .filter(({ name }) => name.startsWith(word.toLowerCase()))
    .map((option) => ({
      label: `${option.name}:`,
      help: option.description,
      note: option.required ? "required" : "optional",
      start: caretIndex - word.length,
      end: caretIndex,
      replacement: option.type === ATTACHMENT ? "" : `${option.name}:`,
      uploadOption: option.type === ATTACHMENT && option,
    }));
}

function listStaticChoices(option) {
  if (option.choices) return option.choices.map(({ name, value }) => ({ name, value: `${value}` }));
  const createChoices = (names) => names.map((name) => ({ name, value: name }));
  if (option.type === BOOLEAN) return createChoices(["True", "False"]);
  if (option.type === CHANNEL) return createChoices([`#${state.channel.name}`]);
  if (option.type === ROLE) return createChoices(state.roles.map((role) => `@${role.name}`));
  if (option.type !== USER && option.type !== MENTIONABLE) return [];
  // List the current seat last, since it is rarely the intended user.
  const otherSeats = state.seats.filter((seat) => seat !== state.seat);
  return createChoices([...otherSeats, state.seat].map((seat) => `@${seat.name}`));
}

/** Suggest the bot's autocomplete `choices` for `value`, or else its option's static choices. */
export function listValueSuggestions(value, choices = null) {
  const query = value.text.toLowerCase();
  const matchesQuery = (choice) => `${choice.name}\n${choice.value}`.toLowerCase().includes(query);
  const getRank = (choice) => (choice.value.toLowerCase() === query ? 0 : 1);
  const suggestedChoices =
    choices ??
    listStaticChoices(value.option)
      .filter(matchesQuery)
      .sort((a, b) => getRank(a) - getRank(b));
  return suggestedChoices.map((choice) => ({
    label: choice.name,
    start: value.start,
    end: value.end,
    replacement: `${quoteValue(choice.value, value.isNamed)} `,
    isComplete: true,
  }));
}
