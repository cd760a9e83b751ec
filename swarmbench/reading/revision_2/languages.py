"""Answer cues in the languages of MMMLU and MGSM, put into the English that the search knows."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    """Each field but the last is a pattern, in lower case."""

    answer: str  # the noun, with no pattern syntax but |
    qualifier: str  # what may follow it, such as "correct"
    verb: str  # "is"
    either: str  # "or"
    both: str  # "and"
    decimal_comma: bool = False


_VERB_LAST = r"(?=\(?(?:-?\d|(?-i:[A-Z])\b))"  # The answer follows its noun at once.
LANGUAGES = {
    "Arabic": Language("إجابة|اجابة|جواب", "الصحيحة?|النهائية?", "هي|هو", "أو|او", "و"),
    "Bengali": Language("উত্তর", "টি", f"হলো|হল|হচ্ছে|হবে|{_VERB_LAST}", "অথবা|বা", "এবং|ও"),
    "Chinese": Language("答案", "应该?|應該?|就", "是|为|為|选|選", "或者|或是|或|还是", "和|与|及"),
    "French": Language("réponse|reponse", "correcte|finale|exacte", "est", "ou", "et", True),
    "German": Language("antwort", "darauf", "ist|lautet", "oder", "und", True),
    "Hindi": Language("उत्तर|जवाब", "होगा", f"है|{_VERB_LAST}", "या|अथवा", "और"),
    "Indonesian": Language("jawaban", "nya|yang benar|yang tepat|akhir(?:nya)?", "adalah", "atau", "dan", True),
    "Italian": Language("risposta", "corretta|giusta|esatta|finale", "è", "oppure|o", "e", True),
    "Japanese": Language("答え|正解|正答", "として", "は", "または|又は|もしくは|あるいは|か", "と|および"),
    "Korean": Language("답", "변|안", "은|는", "또는|혹은|이나|나", "와|과|및"),
    "Portuguese": Language("resposta", "correta|certa|final", "é", "ou", "e", True),
    "Russian": Language("ответ", "таков", "[-\u2013—](?= )|это", "или|либо", "и", True),
    "Spanish": Language("respuesta", "correcta|final", "es", "o|u|ó", "y", True),
    "Swahili": Language("jibu", "sahihi|la mwisho", "ni", "au", "na"),
    "Telugu": Language("సమాధానం|జవాబు", "ఏమిటంటే", _VERB_LAST, "లేదా", "మరియు"),
    "Thai": Language("คำตอบ", "ที่ถูกต้อง|สุดท้าย", "คือ", "หรือ", "และ"),
    "Yoruba": Language("ìdáhùn|idahun", "náà|naa|tó tọ́|to pe", "ni", "tàbí|tabi", "àti|ati"),
}
EITHER = "|".join(language.either for language in LANGUAGES.values())
BOTH = "|".join(language.both for language in LANGUAGES.values())

_NOUNS = [noun for language in LANGUAGES.values() for noun in language.answer.split("|")]
_DECIMAL_COMMA_NOUNS = {noun for each in LANGUAGES.values() if each.decimal_comma for noun in each.answer.split("|")}
_ASCII_NOUNS = [noun for noun in _NOUNS if noun.isascii()]
_WORD_END = r"(?!(?<=[a-zà-ÿ])[a-zà-ÿ])"  # Other scripts put no space after a verb.
_CUE = re.compile(
    "(?:"
    + "|".join(
        rf"(?:{each.answer})(?: ?(?:{each.qualifier}))?\**+ ?(?:(?:{each.verb}){_WORD_END}|(?=[:\uff1a]))"
        for each in LANGUAGES.values()
    )
    + r"|(?<=[故应應题題以此我])[选選][择擇]?(?= ?[(\uff08*]*+(?-i:[A-Z])(?![a-z])))"
    + r"(?P<label> ?[:\uff1a])?"
    + r"(?: ?(?:donc|also|daher|(?:la |a |l['\u2019])?(?:opción|opção|opzione|option|letra|alternativa)|选项|вариант))*"
    + r"(?: la(?= (?-i:[A-Z])\b))?(?P<denial> ?(?:nicht|не|bukan)\b)?",
    re.IGNORECASE,
)
_DISOWNED = re.compile(
    r"(?:\b(?:wenn|falls|si|se|если|jika|falsche|mauvaise|не(?:верный|правильный))\b|如果|若|假设|错误|もし|만약|오|अगर|यदि|गलत)"
    r"(?:的| \w{1,3})? ?\Z",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"[^\n.。,、]{0,20}?(?:では(?:な|あり)|じゃな|아[닙니닌]|नहीं|নয়|కాదు)", re.IGNORECASE)
_CLOSING_VERB = re.compile(
    r" ?(?:です|でした|である|となります|になります|입니다|이다|है|होगा)(?=[.。।!\s]|\Z)[.。।]?|।"
)
_GROUPED_OR_DECIMAL = re.compile(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?![.,]?\d)")
_SHORT_LABEL = re.compile(
    r"""
    [*# ]{0,5} (?: (?: correct | final | right ) [ ] )?
    (?: ans \.? [* ]{0,3} [:=.] | ans (?: wer )? (?: [ ] (?: choice | option ) )? [* ]{1,5}
        (?= (?: \(? (?-i: [A-Z] ) \)? | -? \d [\d.,]*+ ) [*.]{0,3} \Z ) )
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_ENDS_IN_ENGLISH = re.compile(r"nswer|boxed|\nA: |#### ")
_ENDING = 80  # characters
NO_VALUE = "0,0"  # a malformed numeral: where it would be the answer, there is none


def with_english_cues(reply: str, *, wants_number: bool) -> str:
    last_line = reply.rfind("\n") + 1
    if reply.startswith("ANSWER:", last_line):
        return reply
    if short := _SHORT_LABEL.match(reply, last_line):
        return f"{reply[:last_line]}Answer: {reply[short.end() :]}"
    if reply.isascii() and _ENDS_IN_ENGLISH.search(reply, max(0, len(reply) - _ENDING)):
        return reply
    lowered = reply.lower()
    nouns = [noun for noun in (_ASCII_NOUNS if reply.isascii() else [*_NOUNS, "选", "選"]) if noun in lowered]
    english = _CUE.sub(_in_english, reply) if nouns else reply
    if english == reply:
        return reply
    if wants_number and not _DECIMAL_COMMA_NOUNS.isdisjoint(nouns):
        english = _GROUPED_OR_DECIMAL.sub(_grouped, english)
    return _CLOSING_VERB.sub(".", english)


def _in_english(cue: re.Match[str]) -> str:
    if _DISOWNED.search(cue.string, max(0, cue.start() - 20), cue.start()):
        return cue[0]
    if cue["denial"] or _DENIED_AFTER.match(cue.string, cue.end()):
        return " answer is not "
    return "answer:" if cue["label"] else " answer is "


def _grouped(number: re.Match[str]) -> str:
    """Where the comma is the decimal mark, replies write 1.250 and 1,250 for either value; 70.000 is never 70."""
    return number[1] + number[2] if number[2].endswith("00") else NO_VALUE
