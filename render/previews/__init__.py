"""Text previews of an order's effects."""
