"""Classic BattleTech, with no Discord, database, clock or global randomness."""
