// Formatting of Discord's timestamp styles, relative to the simulated clock.

import { createElement } from "./dom.js";
import { state } from "./state.js";

const createFormat = (options) => new Intl.DateTimeFormat(undefined, options);
const FORMATS_BY_STYLE = {
  t: createFormat({ timeStyle: "short" }),
  T: createFormat({ timeStyle: "medium" }),
  d: createFormat({ dateStyle: "short" }),
  D: createFormat({ dateStyle: "long" }),
  f: createFormat({ dateStyle: "long", timeStyle: "short" }),
  F: createFormat({ dateStyle: "full", timeStyle: "short" }),
  s: createFormat({ dateStyle: "short", timeStyle: "short" }),
  S: createFormat({ dateStyle: "short", timeStyle: "medium" }),
};
const SHORT_FORMAT = createFormat({
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const RELATIVE_FORMAT = new Intl.RelativeTimeFormat();
const SECONDS_BY_UNIT = { year: 31536000, month: 2592000, day: 86400, hour: 3600, minute: 60 };

export const formatShortTime = (seconds) => SHORT_FORMAT.format(seconds * 1000);

function formatRelativeTime(seconds) {
  const offsetSeconds = seconds - state.now;
  const [unit, unitSeconds] =
    Object.entries(SECONDS_BY_UNIT).find(([, threshold]) => Math.abs(offsetSeconds) >= threshold) ??
    [];
  return unit ? RELATIVE_FORMAT.format(Math.round(offsetSeconds / unitSeconds), unit) : "now";
}

export function renderTimestamp(seconds, style = "f") {
  const title = FORMATS_BY_STYLE.F.format(seconds * 1000);
  if (style === "R") {
    return createElement("time.stamp", { title, "data-at": seconds }, formatRelativeTime(seconds));
  }
  return createElement("time.stamp", { title }, FORMATS_BY_STYLE[style].format(seconds * 1000));
}

export function updateRelativeTimes() {
  for (const node of document.querySelectorAll("time[data-at]")) {
    node.textContent = formatRelativeTime(Number(node.dataset.at));
  }
}
