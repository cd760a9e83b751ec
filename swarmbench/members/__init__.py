"""Everything that gets replies out of models, and keeps them safe on the way."""
