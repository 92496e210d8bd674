// A column of messages with its composer.

import { Composer } from "./composer.js";
import { createElement } from "./dom.js";
import { renderMessage } from "./message.js";
import { showNotice } from "./notices.js";
import { state } from "./state.js";

const AUTO_SCROLL_THRESHOLD_PX = 60;

export class Pane {
  /** `performAction(action, pane)` rejects if the server returns an error. */
  constructor(name, emptyText, performAction) {
    this.name = name;
    this.node = document.querySelector(`.pane[data-pane=${name}]`);
    this.channelId = null;
    // By message id. Nodes persist across seats, so only ephemeral messages are rendered again.
    this.renderedMessages = new Map();
    this.isAutoScrolling = true;
    this.sendAction = (action) =>
      performAction({ ...action, seat: state.seat.name, place: this.channelId }, this);
    this.composer = new Composer(name, this.sendAction);
    this.list = createElement("div.list", { role: "log", "data-empty": emptyText });
    this.scroller = createElement("div.scroller", { onscroll: () => this.onScroll() }, this.list);
    const onclick = () => this.scrollToEnd();
    this.jumpButton = createElement("button.jump", { hidden: true, onclick }, "New messages ↓");
    this.node.append(
      createElement("div.history", {}, this.scroller, this.jumpButton),
      this.composer.node,
    );
    // Also covers a pane that was a hidden tab when its messages arrived.
    new ResizeObserver(() => this.isAutoScrolling && this.scrollToEnd()).observe(this.scroller);
  }

  onScroll() {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    if (!clientHeight) return;
    this.isAutoScrolling = scrollHeight - scrollTop - clientHeight < AUTO_SCROLL_THRESHOLD_PX;
    if (this.isAutoScrolling) this.jumpButton.hidden = true;
  }

  scrollToEnd() {
    this.isAutoScrolling = true;
    this.jumpButton.hidden = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  /** Show `messages`, oldest first. Return whether the last one is new. */
  showMessages(channelId, messages, { afterOwnAction = false } = {}) {
    const hasChannelChanged = channelId !== this.channelId;
    const shouldScroll = hasChannelChanged || this.isAutoScrolling;
    this.channelId = channelId;
    const ids = new Set(messages.map((message) => message.id));
    const hasNewMessage = messages.length > 0 && !this.renderedMessages.has(messages.at(-1).id);
    for (const [id, { node }] of this.renderedMessages) {
      if (ids.has(id)) continue;
      node.remove();
      this.renderedMessages.delete(id);
    }
    let previousNode = null;
    for (const message of messages) previousNode = this.upsertMessage(message, previousNode);

    if (shouldScroll || (hasNewMessage && afterOwnAction)) this.scrollToEnd();
    else if (hasNewMessage) this.jumpButton.hidden = false;
    return hasNewMessage;
  }

  upsertMessage(message, previousNode) {
    const cached = this.renderedMessages.get(message.id);
    let node = cached?.node;
    if (cached?.version !== message.version) {
      const sendAction = (action) =>
        this.sendAction(action).catch((error) => showNotice(error.message));
      node = renderMessage(message, sendAction);
      this.renderedMessages.set(message.id, { node, version: message.version });
      if (cached) cached.node.replaceWith(node);
      else if (previousNode) previousNode.after(node);
      else this.list.prepend(node);
    }
    node.classList.toggle("mentioned", message.mentions.includes(state.seat.id));
    return node;
  }
}
