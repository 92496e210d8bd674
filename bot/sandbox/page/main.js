// The entry point: initializes the page and synchronizes it with the server.

import { DisconnectedError, trackBusy, callApi } from "./api.js";
import { renderChrome, markUnread, setUpChrome, showTab } from "./chrome.js";
import { mergeChanges, getRevisions } from "./feeds.js";
import { showModal } from "./modal.js";
import { showNotice } from "./notices.js";
import { Pane } from "./pane.js";
import { state } from "./state.js";
import { updateRelativeTimes } from "./time.js";

// Nearly every change follows an action. Polling catches the rest: a timer, or a second tab.
const POLL_INTERVAL_MS = 2000;

const panes = [
  new Pane("channel", "Nothing here yet. Type / below to see the commands.", performAction),
  new Pane(
    "thread",
    "A match opens its own thread here, once a challenge is accepted.",
    performAction,
  ),
  new Pane(
    "dm",
    "What the bot tells you in secret arrives here. Commands work here too.",
    performAction,
  ),
];
const selection = { seat: null, thread: null };
let pings = {};
let isConnected = true;
let requestQueue = Promise.resolve();

/** Serialize requests, so that a stale response never overwrites a newer one. */
function enqueueRequest(runRequest) {
  const result = requestQueue.then(runRequest);
  requestQueue = result.catch(() => {});
  return result;
}

function handleError(error) {
  if (error instanceof DisconnectedError) isConnected = false;
  showNotice(error.message);
}

async function syncState(actionPane = null) {
  const { seat, thread } = selection;
  const snapshot = await callApi("look", { seat: seat.name, thread, known: getRevisions(seat) });
  for (const botError of snapshot.faults) showNotice(botError.text, botError.detail);
  const hasNewThread = state.seat && snapshot.threads.length > state.threads.length;
  const isSameSeat = seat === state.seat;
  const hasClockChanged = snapshot.now !== state.now;
  Object.assign(state, { seat, threads: snapshot.threads, now: snapshot.now });
  pings = snapshot.pings;
  renderChrome(snapshot);
  for (const pane of panes) {
    const paneUpdate = snapshot.panes[pane.name];
    pane.composer.setContext(paneUpdate?.place, paneUpdate?.commands ?? []);
    if (!paneUpdate) continue;
    const { messages } = mergeChanges(seat, paneUpdate);
    if (isSameSeat && messages === pane.messages) continue;
    pane.messages = messages;
    const hasNewMessage = pane.showMessages(paneUpdate.place, messages, {
      afterOwnAction: pane === actionPane,
    });
    if (hasNewMessage && isSameSeat) markUnread(pane.name);
  }
  if (hasClockChanged) updateRelativeTimes();
  if (hasNewThread) {
    selectChannel(snapshot.threads.at(-1).id);
    await syncState();
  }
}

const refreshPage = () => trackBusy(enqueueRequest(syncState).catch(handleError));

function performAction(action, pane = null) {
  const runRequest = async () => {
    const response = await callApi("act", action).finally(() => syncState(pane));
    if (response.warning) showNotice(response.warning);
    const { seat, place: channelId } = action;
    if (response.modal) {
      showModal(response.modal, (form) => performAction({ ...form, seat, place: channelId }, pane));
    }
  };
  return trackBusy(enqueueRequest(runRequest));
}

function selectChannel(channelId) {
  if (channelId === state.channel.id) showTab("channel");
  else if (channelId === selection.seat.dm) showTab("dm");
  else if (state.threads.some((thread) => thread.id === channelId)) {
    selection.thread = channelId;
    showTab("thread");
  }
}

function showChannel(channelId) {
  selectChannel(channelId);
  refreshPage();
}

function selectSeat(seat) {
  selection.seat = seat;
  sessionStorage.setItem("batchall-seat", seat.name);
  // Open the channel of the seat's last ping, but keep the current thread if it has a ping too.
  const pingedChannelIds = pings[seat.name] ?? [];
  const threadId = panes[1].channelId;
  if (!pingedChannelIds.includes(threadId)) pingedChannelIds.forEach(selectChannel);
  showChannel(
    pingedChannelIds.includes(threadId) && pingedChannelIds.at(-1) !== seat.dm
      ? threadId
      : pingedChannelIds.at(-1),
  );
}

async function pollServer() {
  if (!document.hidden && document.body.ariaBusy !== "true") {
    await enqueueRequest(syncState).catch(handleError);
  }
  if (isConnected) setTimeout(pollServer, POLL_INTERVAL_MS);
}

async function initializePage() {
  Object.assign(state, await callApi("setup"));
  const storedSeatName = sessionStorage.getItem("batchall-seat");
  selection.seat = state.seats.find((seat) => seat.name === storedSeatName) ?? state.seats[0];
  setUpChrome({
    onSeat: selectSeat,
    onThread: showChannel,
    performAction: (action) => performAction(action).catch(handleError),
  });
  document.addEventListener("open-place", (event) => showChannel(event.detail));
  await syncState();
  setTimeout(pollServer, POLL_INTERVAL_MS);
}

trackBusy(initializePage().catch(handleError));
