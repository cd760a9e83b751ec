"""Seeded generators of splits whose gold answers are computed. A seed gives the same bytes on any machine."""
