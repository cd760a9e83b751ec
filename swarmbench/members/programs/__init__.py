"""Running the user's own agent program, and relaying its calls to the members."""
