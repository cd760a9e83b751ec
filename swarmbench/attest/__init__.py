"""Keys, the signed envelope, and verification."""
