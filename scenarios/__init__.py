"""Match logic: bidding, forces, deployment, special rules, victory and visibility."""
