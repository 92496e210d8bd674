// Shared page state. `main.js` writes it; the other modules only read it.

export const state = {
  // Loaded once from the server.
  commands: [],
  seats: [],
  roles: [],
  channel: null,
  bot: null,
  uploadMib: 0,
  // Updated on each sync.
  seat: null,
  threads: [],
  now: 0,
};

export const findUser = (id) => [...state.seats, state.bot].find((user) => user.id === id);

export const findRole = (id) => state.roles.find((role) => role.id === id);

export const findChannel = (id) =>
  [state.channel, ...state.threads].find((channel) => channel.id === id);

/** Dispatch an event that makes the page show the channel or thread with `id`. */
export function openChannel(id) {
  document.dispatchEvent(new CustomEvent("open-place", { detail: id }));
}
