"""Normal forms of a file's answers, which repeat so often that most need no second look."""

from functools import lru_cache

from swarmbench.reading import normalise

normal_form = lru_cache(maxsize=1 << 16)(normalise)
