"""Behaviour of play that has changed since the first release. A plan records it, so that old evidence still replays."""

from swarmbench.schema import Record


class Rules(Record, frozen=True):
    """No user sets these. A plan that has none was played with all of them off."""

    shuffles: bool = False  # members meet each other's replies and names in a seeded order, and not by id
    reads_any_transfer: bool = False  # however its letters are cased or its underscores escaped
    matches_control_on_cost: bool = False  # and samples the strongest member that can be sampled
    single_fails_over: bool = False  # where the swarm does
    pools_samples: bool = False  # one model's samples are one rival, and not each its own
    guesses_no_cost: bool = False  # a recorded reply is not taken to be one call


TODAYS_RULES = Rules(*[True] * len(Rules.__struct_fields__))
