"""The immutable values of a match: state, orders, events, secrets and views."""
