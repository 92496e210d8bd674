// Page-level error notices, which stay visible until they are closed.

import { getElementById, createElement } from "./dom.js";

const MAX_NOTICE_COUNT = 4;

export function showNotice(text, detail = "") {
  const notices = getElementById("notices");
  [...notices.children].find((notice) => notice.dataset.text === text)?.remove();
  const notice = createElement(
    "div.notice",
    { "data-text": text },
    createElement(
      "div",
      {},
      createElement("p", {}, text),
      detail &&
        createElement(
          "details",
          {},
          createElement("summary", {}, "Traceback"),
          createElement("pre", {}, detail),
        ),
    ),
    createElement("button.quiet", { "aria-label": "Close", onclick: () => notice.remove() }, "×"),
  );
  notices.append(notice);
  if (notices.children.length > MAX_NOTICE_COUNT) notices.firstChild.remove();
}
