"""The self-test of /setup, which makes each kind of request that a match needs."""
