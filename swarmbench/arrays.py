"""Names for the arrays that the pure packages pass around. Items always run along the last axis."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Codes = NDArray[np.int32]  # answers, numbered by an AnswerBook

NO_ANSWER = -1
DECIMALS = 12  # numbers are rounded to this before they are compared or reported
