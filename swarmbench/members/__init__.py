"""Everything that gets replies out of members: one backend for each kind."""
