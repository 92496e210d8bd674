// Parsing of a typed command: `/move mech:A1 to:E1204`, or by position, `/move A1 E1204`.
// A named value extends to the next name, so it may contain spaces. A positional one needs quotes.

export const STRING = 3;
export const ATTACHMENT = 11;

const TOKEN_PATTERN = /(?:"[^"]*"?|[^\s"])+/g;

const stripQuotes = (text) => text.replace(/^"([^"]*)"?$/, "$1");

/** Return the command whose full name starts `line`, or undefined. */
export function findCommand(line, commands) {
  const normalizedLine = `${line.toLowerCase()} `;
  return commands.find((command) => normalizedLine.startsWith(`/${command.name} `));
}

/**
 * Return the values in `line`, in order, as `{option, isNamed, start, end, text}`.
 * An extra positional value has no `option`.
 */
export function parseValues(line, command) {
  const offset = command.name.length + 1;
  const values = [];
  for (const token of line.slice(offset).matchAll(TOKEN_PATTERN)) {
    const start = offset + token.index;
    const end = start + token[0].length;
    const option = command.options.find(({ name }) =>
      token[0].toLowerCase().startsWith(`${name}:`),
    );
    if (option) values.push({ option, isNamed: true, start: start + option.name.length + 1, end });
    else if (values.at(-1)?.isNamed) values.at(-1).end = end;
    else values.push({ isNamed: false, start, end });
  }
  return assignPositionalValues(values, command).map((value) => ({
    ...value,
    text: stripQuotes(line.slice(value.start, value.end).trim()),
  }));
}

function assignPositionalValues(values, command) {
  const unassignedOptions = command.options.filter(
    (option) => option.type !== ATTACHMENT && !values.some((value) => value.option === option),
  );
  const assignedValues = [];
  for (const value of values) {
    const previousValue = assignedValues.at(-1);
    if (value.isNamed) assignedValues.push(value);
    else if (unassignedOptions.length) {
      assignedValues.push({ ...value, option: unassignedOptions.shift() });
    }
    // Extra tokens extend the previous value, if its option is a string.
    else if (previousValue?.option?.type === STRING) previousValue.end = value.end;
    else assignedValues.push(value);
  }
  return assignedValues;
}

/** Return the text of each non-empty value, by option name. */
export function getOptionValues(values) {
  const nonEmptyValues = values.filter((value) => value.option && value.text);
  return Object.fromEntries(nonEmptyValues.map((value) => [value.option.name, value.text]));
}

/** Return a message for an extra or duplicate value, or null. The server validates the rest. */
export function getSyntaxError(values, command) {
  const names = command.options.map((option) => option.name);
  const optionsHint = names.length ? `Its options are ${names.join(", ")}.` : "It has no options.";
  const extraValue = values.find((value) => !value.option);
  if (extraValue) return `/${command.name} has no place for “${extraValue.text}”. ${optionsHint}`;
  const duplicateValue = values.find((value) =>
    values.some((other) => other !== value && other.option === value.option),
  );
  return duplicateValue ? `“${duplicateValue.option.name}” is given twice.` : null;
}

/** Quote `text` if `parseValues` would otherwise split it. */
export function quoteValue(text, isNamed) {
  return (isNamed ? /\s\S+:/ : /[\s:]/).test(text) ? `"${text}"` : text;
}
