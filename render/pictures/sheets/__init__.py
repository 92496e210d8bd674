"""A 'Mech's record sheet as a picture."""
