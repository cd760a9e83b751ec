"""How members reach one answer, with and without faults. Pure, and blind to gold answers."""
