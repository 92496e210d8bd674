// The controls outside the panes: seats, clock, tabs, thread menu and the hint.

import { getElementById, createElement } from "./dom.js";
import { state } from "./state.js";
import { formatShortTime } from "./time.js";

const HINT_SEEN_STORAGE_KEY = "batchall-hint-seen";
const tabs = [...getElementById("tabs").children];

export function showTab(name) {
  document.body.dataset.tab = name;
  for (const tab of tabs) {
    tab.ariaPressed = String(tab.dataset.pane === name);
    if (tab.dataset.pane === name) tab.classList.remove("unread");
  }
}

export function markUnread(name) {
  if (document.body.dataset.tab === name) return;
  tabs.find((tab) => tab.dataset.pane === name).classList.add("unread");
}

function setHintVisible(isVisible) {
  getElementById("hint").hidden = !isVisible;
  sessionStorage.setItem(HINT_SEEN_STORAGE_KEY, isVisible ? "" : "yes");
}

export function setUpChrome({ onSeat, onThread, performAction }) {
  const renderSeatButton = (seat, index) =>
    createElement(
      "button.seat",
      {
        "data-seat": seat.name,
        title: `${seat.role} (Alt+${index + 1})`,
        onclick: () => onSeat(seat),
      },
      createElement("span.avatar", { "data-name": seat.name, "aria-hidden": "true" }),
      seat.name,
      createElement("span.badge", { hidden: true, title: "Pinged since they last acted" }),
    );
  getElementById("seats").append(...state.seats.map(renderSeatButton));
  document.addEventListener("keydown", (event) => {
    const seat = state.seats[Number(/^Digit(\d)$/.exec(event.code)?.[1]) - 1];
    if (!event.altKey || event.ctrlKey || !seat || document.querySelector("dialog")) return;
    event.preventDefault();
    onSeat(seat);
  });

  getElementById("channel-name").textContent = `# ${state.channel.name}`;
  getElementById("threads").onchange = ({ target }) => onThread(target.value);
  getElementById("dms-closed").onchange = ({ target }) =>
    performAction({ kind: "dms", seat: state.seat.name, closed: target.checked });
  getElementById("skip").onchange = ({ target }) => {
    performAction({ kind: "skip", seconds: Number(target.value) });
    target.value = "";
  };
  for (const tab of tabs) tab.onclick = () => showTab(tab.dataset.pane);
  getElementById("hide-hint").onclick = () => setHintVisible(false);
  getElementById("show-hint").onclick = () => setHintVisible(getElementById("hint").hidden);
  setHintVisible(!sessionStorage.getItem(HINT_SEEN_STORAGE_KEY));
  showTab("channel");
}

export function renderChrome({ pings, dmsClosed, panes }) {
  for (const button of getElementById("seats").children) {
    const pingCount = pings[button.dataset.seat].length;
    button.ariaPressed = String(button.dataset.seat === state.seat.name);
    Object.assign(button.querySelector(".badge"), { hidden: !pingCount, textContent: pingCount });
  }
  getElementById("clock").textContent = formatShortTime(state.now);
  getElementById("dm-name").textContent = `${state.seat.name}'s DM with ${state.bot.name}`;
  getElementById("dms-closed").checked = dmsClosed;
  renderThreadMenu(panes.thread?.place, pings[state.seat.name]);
}

function renderThreadMenu(currentThreadId, pingedChannelIds) {
  const menu = getElementById("threads");
  menu.hidden = !currentThreadId;
  // Update the options in place, because rebuilding an open menu would close it.
  menu.length = state.threads.length;
  state.threads.forEach(({ id, name }, index) => {
    const text = pingedChannelIds.includes(id) && id !== currentThreadId ? `● ${name}` : name;
    const option = menu.options[index];
    if (option.value !== id || option.text !== text) Object.assign(option, { value: id, text });
  });
  if (currentThreadId && menu.value !== currentThreadId) menu.value = currentThreadId;
}
