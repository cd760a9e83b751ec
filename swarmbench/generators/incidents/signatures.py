"""The sets of techniques that recur. Each has a usual explanation, which is right only about half of the time."""

from swarmbench.generators.dice import Dice
from swarmbench.generators.incidents.scenes import BEACON, BENIGN, INSIDER, LATERAL, RANSOMWARE, TECHNIQUES

_USUAL = {
    ("T1071.001", "T1490"): RANSOMWARE,
    ("T1071.004", "T1567.002"): INSIDER,
    ("T1021.001", "T1489"): LATERAL,
    ("T1021.002", "T1571"): BEACON,
    ("T1047", "T1052.001"): BENIGN,
    ("T1053.005", "T1114.003"): INSIDER,
    ("T1021.002", "T1486", "T1490"): RANSOMWARE,
    ("T1047", "T1059.001", "T1489", "T1567.002"): RANSOMWARE,
    ("T1021.001", "T1052.001", "T1114.003"): INSIDER,
    ("T1021.001", "T1047", "T1071.001"): LATERAL,
    ("T1021.002", "T1053.005", "T1486", "T1567.002"): LATERAL,
    ("T1071.001", "T1071.004", "T1114.003"): BEACON,
    ("T1052.001", "T1059.001", "T1490", "T1571"): BEACON,
    ("T1053.005", "T1059.001", "T1489"): BENIGN,
}
_USUAL_WEIGHT = 3  # against 1 for any other signature that the explanation could give


def relevant_to(techniques: tuple[str, ...]) -> list[str]:
    """The explanations that these techniques could have, in alphabetical order."""
    threats = {scene.threat for technique in techniques for scene in TECHNIQUES[technique].scenes}
    return sorted({BENIGN, *threats}, key=str.casefold)


def draw_signature(dice: Dice, truth: str, most: int | None) -> tuple[str, ...]:
    """The techniques of an incident with this explanation; no more than `most`, if that is given."""
    return dice.pick(
        [
            techniques
            for techniques, usual in _USUAL.items()
            if truth in relevant_to(techniques) and (most is None or len(techniques) <= most)
            for _ in range(_USUAL_WEIGHT if usual == truth else 1)
        ]
    )
