"""Other people's text, made safe to print."""


def inert(text: str) -> str:
    """One line, with control and invisible characters spelled out so that a terminal cannot act on them."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
