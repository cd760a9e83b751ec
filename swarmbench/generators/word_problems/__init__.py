"""Multi-step problems with whole-number answers: seven families, each in five grades."""

from swarmbench.generators.randomness import SeededRandom
from swarmbench.generators.word_problems import buttons, cards, orders, raffles, routes, scores, trades
from swarmbench.plan.split import Item

GRADES = "easy", "fairly easy", "medium", "hard", "very hard"
# Grades and families both take turns, so their counts must share no factor for every pair to occur.
FAMILIES = {
    "trades": trades.draw_problem,
    "scores": scores.draw_problem,
    "orders": orders.draw_problem,
    "buttons": buttons.draw_problem,
    "raffles": raffles.draw_problem,
    "cards": cards.draw_problem,
    "routes": routes.draw_problem,
}


def draw(random: SeededRandom, position: int) -> Item:
    """Draw the problem for a position, which settles its family and its grade."""
    grade, family = position % len(GRADES), list(FAMILIES)[position % len(FAMILIES)]
    sentences, answer = FAMILIES[family](random, grade)
    return Item(id=f"{family}-{position + 1:04}", prompt=" ".join(sentences), answer=str(answer), topic=GRADES[grade])
