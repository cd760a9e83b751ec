"""What a run is asked to do: the split, the swarm file, and the plan that they resolve to."""
