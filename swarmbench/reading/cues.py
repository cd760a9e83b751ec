"""Wording that tells what a reply means by an answer: it declines, hedges, takes it back or moves on."""

import re
from typing import Final

# Readers return an answer, None if the text says nothing, or this if it declines or hedges.
# The difference matters: after None, an earlier statement may still stand.
WITHHELD: Final = ""

FLAGS: Final = re.VERBOSE | re.IGNORECASE | re.ASCII

QUALIFIERS: Final = r"""
    (?: (?: therefore | thus | then | hence | so | actually | indeed | clearly | definitely | simply | still
          | (?: most [ ] )? likely | probably | maybe | perhaps | possibly | obviously | also | else | just
          | I [ ] (?: think | believe | guess ) | it (?: 's | [ ] is | [ ] (?: could | might | must ) [ ] be ) )
        [,:]? [ ] ){0,4}
"""

REFUSAL: Final = re.compile(
    r"""
    \b (?: (?: can (?: not | 't | [ ] not ) | unable [ ] to | (?: impossible | not [ ] possible ) [ ] to | won't )
           [ ] (?: be [ ] )?
           (?: say | tell | help | assist | answer | determine | solve | calculate | compute | provide | know )
         | (?: don't | do [ ] not ) [ ] know | no [ ] idea | not [ ] sure
         | (?: not | n't ) (?: [ ] have )? [ ] enough [ ] (?: info | data )
         | (?: insufficient | need [ ] more ) [ ] (?: info | data ) | no [ ] (?: valid [ ] )? solution )
    """,
    FLAGS,
)
NON_ANSWER: Final = re.compile(
    r"(?: unknown | unclear | undefined | indeterminate | none | neither | not [ ] (?: listed | among | in | one ) ) \b",
    FLAGS,
)

CORRECTION: Final = re.compile(
    r"""
    \b (?: (?P<retraction> (?: wait | actually | no | sorry | oops | hmm ) [,.!]? [ ]
             (?: no (?= [,.!] ) | (?: that | this ) (?: 's | [ ] is ) [ ] (?: wrong | incorrect | not [ ] (?: right | correct ) )
               | I [ ] (?: was [ ] wrong | made [ ] (?: a [ ] mistake | an [ ] error ) ) )
           | scratch [ ] that )
         | wait | actually | sorry | oops | correction | I [ ] meant? | make [ ] that
         | on [ ] (?: reflection | second [ ] thoughts? ) | no (?= , [ ] (?! wait ) ) )
    \b [-,.:!—* ]{0,6}
    (?: (?: it | that ) (?: 's | [ ] is | [ ] (?: should | must ) [ ] be ) [ ] (?! wrong | incorrect | not ) )?
    """,
    FLAGS,
)

NEXT_QUESTION: Final = re.compile(
    r"""
    \n [#* ]{0,6} (?: \[ question \] | <\|im_start\|>
        | (?: (?: (?: next | new ) [ ] )? (?: question | problem ) [ ]? \d{0,4} | q \d{0,4} | user | human )
          \*{0,2} [:\uff1a]
        | the [ ] following [ ] are [ ] multiple )
    """,
    FLAGS,
)
