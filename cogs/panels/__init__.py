"""Private panels in which a player drafts, previews and confirms an order."""
