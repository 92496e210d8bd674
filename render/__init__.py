"""Message text and images, rendered from player views."""
