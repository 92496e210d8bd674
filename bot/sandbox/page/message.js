// Rendering of one message, with its buttons and select menus.

import { renderAttachment } from "./attachments.js";
import { createElement } from "./dom.js";
import { renderEmbed, listUnembeddedFiles } from "./embeds.js";
import { renderLink, renderMarkdown, renderChannelMention } from "./markdown.js";
import { STRING_SELECT, Select, USER_SELECT, formatLabel } from "./select.js";
import { formatShortTime } from "./time.js";

const BUTTON = 2;
const BUTTON_STYLES = { 1: "primary", 2: "secondary", 3: "success", 4: "danger" };

function renderButton(data, performAction) {
  if (data.url) return renderLink(data.url, "a.button.secondary", `${formatLabel(data)} ↗`);
  const onclick = async () => {
    // A double click must not submit the order twice.
    node.disabled = true;
    await performAction({ kind: "click", custom_id: data.custom_id });
    node.disabled = false;
  };
  const node = createElement(
    `button.button.${BUTTON_STYLES[data.style]}`,
    { disabled: Boolean(data.disabled), "data-label": data.label, onclick },
    formatLabel(data),
  );
  return node;
}

function renderComponent(data, performAction) {
  if (data.type === BUTTON) return renderButton(data, performAction);
  if (data.type !== STRING_SELECT && data.type !== USER_SELECT) {
    return createElement(
      "p.subtext",
      {},
      `The sandbox cannot draw a component of type ${data.type}.`,
    );
  }
  const action = { kind: "select", custom_id: data.custom_id, of_users: data.type === USER_SELECT };
  return new Select(data, (values) => performAction({ ...action, values })).node;
}

function renderHeader(message) {
  return createElement(
    "header",
    {},
    createElement("span.avatar", { "data-name": message.author, "aria-hidden": "true" }),
    createElement("strong", {}, message.author),
    message.bot && createElement("span.app", {}, "APP"),
    createElement("time", {}, formatShortTime(message.time)),
    message.edited && createElement("small", {}, "(edited)"),
    message.used &&
      createElement(
        "small",
        {},
        `${message.used.by} used `,
        createElement("span.used", {}, `/${message.used.command}`),
      ),
  );
}

/** `sendAction` performs an action as the current seat, in the channel of `message`. */
export function renderMessage(message, sendAction) {
  if (message.started) {
    const thread = message.started.thread && [": ", renderChannelMention(message.started.thread)];
    return createElement(
      "article.message.system",
      {},
      `${message.author} started a thread`,
      thread,
    );
  }
  const performAction = (action) => sendAction({ ...action, message: message.id });
  const renderRowComponents = (data) =>
    (data.components ?? [data]).map((child) => renderComponent(child, performAction));
  return createElement(
    message.ephemeral ? "article.message.ephemeral" : "article.message",
    {},
    renderHeader(message),
    message.thinking && createElement("p.subtext", {}, `${message.author} is thinking…`),
    message.content && createElement("div.text", {}, renderMarkdown(message.content)),
    listUnembeddedFiles(message).map((file) => renderAttachment(file)),
    message.embeds.map((data) => renderEmbed(data, message.files)),
    message.rows.map((data) => createElement("div.row", {}, renderRowComponents(data))),
    message.ephemeral &&
      createElement(
        "footer.subtext",
        {},
        "Only you can see this · ",
        createElement(
          "button.dismiss",
          { onclick: () => performAction({ kind: "dismiss" }) },
          "Dismiss message",
        ),
      ),
  );
}
