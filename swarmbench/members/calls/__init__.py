"""Making a step's calls. `caller` decides where each goes, and the other modules do one part of that each."""
