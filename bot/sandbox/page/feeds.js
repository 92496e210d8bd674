// A cache of each seat's messages, so that the server sends only changes.

const feedsBySeat = new Map();

function getSeatFeeds(seat) {
  if (!feedsBySeat.has(seat)) feedsBySeat.set(seat, new Map());
  return feedsBySeat.get(seat);
}

/** Return the cached revision of each channel for `seat`, by channel id. */
export function getRevisions(seat) {
  return Object.fromEntries(
    [...getSeatFeeds(seat)].map(([channelId, feed]) => [channelId, feed.revision]),
  );
}

/** Apply the server's changes to one channel's feed for `seat`, and return the feed. */
export function mergeChanges(seat, { place: channelId, revision, changed, removed }) {
  const feed = getSeatFeeds(seat).get(channelId) ?? { messagesById: new Map(), messages: [] };
  getSeatFeeds(seat).set(channelId, feed);
  feed.revision = revision;
  if (changed.length || removed.length) {
    // A new message is always the latest, and a Map preserves an edited one's insertion order.
    for (const message of changed) feed.messagesById.set(message.id, message);
    for (const id of removed) feed.messagesById.delete(id);
    feed.messages = [...feed.messagesById.values()];
  }
  return feed;
}
