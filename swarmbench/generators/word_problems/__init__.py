"""Multi-step problems with whole-number answers: seven families, each in five grades."""

from swarmbench.generators.dice import Dice
from swarmbench.generators.word_problems import buttons, cards, orders, raffles, routes, scores, trades
from swarmbench.plan.split import Item

GRADES = "easy", "fairly easy", "medium", "hard", "very hard"
# Grades and families both take turns, so their counts must share no factor for every pair to occur.
FAMILIES = {
    "trades": trades.pose,
    "scores": scores.pose,
    "orders": orders.pose,
    "buttons": buttons.pose,
    "raffles": raffles.pose,
    "cards": cards.pose,
    "routes": routes.pose,
}


def draw(dice: Dice, position: int) -> Item:
    grade, family = position % len(GRADES), list(FAMILIES)[position % len(FAMILIES)]
    sentences, answer = FAMILIES[family](dice, grade)
    return Item(id=f"{family}-{position + 1:04}", prompt=" ".join(sentences), answer=str(answer), topic=GRADES[grade])
