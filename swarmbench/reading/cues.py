"""Wording that tells what a reply means by an answer: it declines, hedges, takes it back or moves on."""

import re
from typing import Final

# Readers return an answer, None if the text says nothing, or this if it declines or hedges.
# The difference matters: after None, an earlier statement may still stand.
WITHHELD: Final = ""

# ASCII keeps \w, \d and case folding the same under every version of the Unicode tables.
FLAGS: Final = re.VERBOSE | re.IGNORECASE | re.ASCII

QUALIFIERS: Final = re.compile(
    r"""
    (?: (?: therefore | thus | then | hence | so | actually | indeed | clearly | definitely | simply | still
          | (?: most \s )? likely | probably | maybe | perhaps | possibly | obviously | also | else | just
          | either | both | between | I \s (?: think | believe | guess )
          | it (?: 's | \s is | \s (?: could | might | must | may ) (?: \s also )? \s be ) )
        [,:]? [ ] ){0,4}
    """,
    FLAGS,
)

REFUSAL: Final = re.compile(
    r"""
    \b (?: (?: can (?: not | 't | \s not ) | won't
             | (?: unable | impossible | not \s possible | no \s way ) \s to )
           \s (?: be \s )?
           (?: say | tell | help | assist | answer | determine | solve | calculate | compute | provide | know
             | decide | choose )
         | (?: don't | do \s not ) \s know | no \s idea | not \s sure
         | (?: not | don't ) (?: \s have )? \s (?: enough | sufficient ) \s (?: info | data )
         | (?: isn't \s enough | insufficient | need \s more ) \s (?: info | data )
         | no \s (?: valid \s )? solution )
    """,
    FLAGS,
)

NON_ANSWER: Final = re.compile(
    r"(?: un (?: known | clear | certain | defined ) | indeterminate | none | neither | n/a ) \b", FLAGS
)

CORRECTION: Final = re.compile(
    r"""
    \b (?: (?P<retraction>
             (?: wait | actually | no | sorry | oops | hmm ) [-,.!— ]{1,4}
             (?: no (?= [,.!] )
               | (?: that | this ) (?: 's | \s is | \s was ) \s
                 (?: wrong | incorrect | not \s (?: right | correct ) )
               | that \s (?: isn't | can't \s be ) \s right
               | the \s answer \s is (?: \s not | n't ) [^.\n]{0,40}
               | I \s (?: was \s wrong | mis (?: read | calculated )
                        | made \s (?: a \s mistake | an \s error ) ) )
           | scratch \s that | I \s take \s that \s back )
         | wait | actually | sorry | oops | correction | I \s meant? | make \s that
         | on \s (?: reflection | second \s thoughts? ) | no (?= , ) | no \s wait )
    \b [-,.:!— ]{0,6}
    (?: (?: it | that ) (?: 's | \s is | \s (?: should | must ) \s be ) \s (?! wrong | incorrect | not ) )?
    """,
    FLAGS,
)

NEXT_QUESTION: Final = re.compile(
    r"""
    \n [#* ]{0,6}
    (?: (?: (?: (?: next | new ) [ ] )? (?: question | problem ) [ ]? \d{0,4} | q (?: \d{1,4} (?= [^\n?]{0,500} \? ) )?
            | user | human )
        \*{0,2} [:\uff1a]
      | \[ question \] | <\|im_start\|> | the [ ] following [ ] are [ ] multiple )
    """,
    FLAGS,
)

# After a prompt with worked examples, a model may go on to answer the examples too.
RECAP: Final = re.compile(
    r"\n now ,? [ ] (?: let's [ ] )? (?: combin | summari[sz] ) (?: e | ing ) [ ] all [ ] the [ ] answers",
    FLAGS,
)


def skip(pattern: re.Pattern[str], text: str) -> str:
    """The text less whatever the pattern matches at its start."""
    opening = pattern.match(text)
    return text[opening.end() :] if opening else text
