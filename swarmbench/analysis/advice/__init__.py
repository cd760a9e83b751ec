"""What to run next, from an artefact's recorded answers.

The split is parted in two. `choosing` sees only the first half and makes every choice; `assessing` sees only the
held-out half and makes every number. So no figure is flattered by the search that led to it.
"""
