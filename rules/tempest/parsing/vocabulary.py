"""A game's own words in a line of orders, put into Tempest's so that one grammar reads them all.

Only the words that make a line an order are changed. Descriptions are kept from the line as it was typed.
"""

import re
from functools import lru_cache

from rules.phrases import one_and_many
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import DeskWord
from rules.tempest.parsing.lines import NUMBER, ORDINAL
from rules.tempest.turn_rules import TEMPEST, TurnRules

_HIGHEST_PLACE = 99  # So that the Action's number keeps to three digits.
# Tempest's grammar counts to six in words.
_LARGER = {word: str(n) for n, word in enumerate(("seven", "eight", "nine", "ten", "eleven", "twelve"), 7)}
_CANCELS = re.compile(r"(?:(?:p\.?s|also|and)[.,:]? )?(?:please )?cancel\b", re.IGNORECASE)


def translate(text: str, rules: TurnRules) -> tuple[str, str | None]:
    """Return a tidied line in Tempest's words, and the kind of Action that it heads, if it names one."""
    return (text, None) if rules is TEMPEST else _vocabulary(rules).translate(text)


def may_have_heading(text: str, rules: TurnRules) -> bool:
    """Test quickly for the word that heads an Action. This spares nearly every letter a closer look."""
    own = [rules.word_for("action"), *dict(rules.kinds)] if rules.own_words or rules.kinds else []
    return lines.may_have_heading(text) or any(word.lower() in text.lower() for word in own)


def is_taken(word: str) -> bool:
    """Say whether a line that starts with this word already has a meaning."""
    readers = (lines.as_heading, lines.field_called, lines.as_command, lines.is_end)
    return word.upper() in DeskWord.__members__ or any(read(word) for read in readers)


class _Vocabulary:
    def __init__(self, rules: TurnRules) -> None:
        self._rules = rules
        effort, action = self._either("effort"), self._either("action")
        kinds = "|".join(re.escape(kind) for kind, _ in rules.kinds) or "(?!)"
        noun = rf"(?: (?:actions?|{action}))?"
        one = rf"(?: (?:action|{re.escape(rules.word_for('action'))}))?"  # `Minor actions:` heads a list.
        patterns = (
            rf"(?<!\w)(?:{effort})(?= ?[:=]| ?x?{NUMBER}|$)",
            rf"(?<!\w)({NUMBER}|[0-9]+) ?(?:{effort})(?!\w)",
            rf"^(?:{self._either('trait', 'asset', 'arcane')})(?= ?:)",
            rf"^((?:my )?(?:(?:{ORDINAL}) )?)({action})(?= ?#?{NUMBER}| ?[:–—-]|$)",
            rf"(?:my )?(?:({ORDINAL}) )?({kinds}){one}(?: ?#?({NUMBER})|(?= ?[:–—]| - |$))",
            rf"(?<!\w)(?:({kinds})s?{noun}|(actions?|{action}))? ?#?({NUMBER})",
        )
        unit = rf"\b(?:effort|{effort})\b"
        where_a_number_stands = rf"^(?:action|{action}|{kinds}) |{unit}[ :=]{{1,3}}|\b(?=\w+ {unit})"
        self._larger = re.compile(
            rf"({where_a_number_stands})(?a:({'|'.join(_LARGER)}))(?![\w-])", re.IGNORECASE
        )
        self._end = re.compile(rf"(?<=end )(?:of )?(?:(?:{kinds}){noun}|{action})(?!\w)", re.IGNORECASE)
        self._share = re.compile(
            rf"^(effort ?[:=]? ?[0-9]+) ?(?:/|of|out of) ?{rules.effort}\b", re.IGNORECASE
        )
        self._label, self._amount, self._items, self._action, self._kind, self._cancelled = (
            re.compile(pattern, re.IGNORECASE) for pattern in patterns
        )

    def _either(self, *terms: str) -> str:
        own = dict(self._rules.own_words)
        forms = [form for term in terms if term in own for form in one_and_many(own[term])]
        return "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)"

    def translate(self, text: str) -> tuple[str, str | None]:
        if lines.is_end(ending := self._end.sub("action", text)):
            return ending, None
        text = self._larger.sub(lambda found: found[1] + _LARGER[found[2].lower()], text)
        if _CANCELS.match(text):
            return self._cancelling(text), None
        text, kind = self._heading(text)
        # `DEED 1 AP: 2` is no amount of one.
        text = self._amount.sub(r"\1 Effort", self._label.sub(self._as_effort, text))
        return self._items.sub("Using", self._share.sub(r"\1", text)), kind

    def _as_effort(self, found: re.Match[str]) -> str:
        """Translate the game's word for Effort, unless it merely ends a longer line."""
        if found.start() and found.end() == len(found.string):
            return found[0]
        return "Effort " if found.string[found.end() :][:1].isalnum() else "Effort"

    def _heading(self, text: str) -> tuple[str, str | None]:
        found = self._kind.match(text)
        if found is None or not (found[3] or found[1] or "").isascii():
            return self._action.sub(
                lambda at: at[1] + ("ACTION" if at[2].isupper() else "Action"), text
            ), None
        kind, numeral, rest = self._kind_called(found[2]), found[3] or found[1], text[found.end() :]
        if numeral or dict(self._rules.kinds)[kind] == 1:
            word = "ACTION" if found[2].isupper() else "Action"
            return f"{word} {self._number(kind, numeral or '1')}{rest}", kind
        return f"ACTION{rest}", kind

    def _cancelling(self, text: str) -> str:
        """In `cancel minor 1 and 2`, both are minor."""
        kind, is_named = None, False

        def as_action(found: re.Match[str]) -> str:
            nonlocal kind, is_named
            if found[1] or found[2]:
                kind, is_named = found[1] and self._kind_called(found[1]), True
            if not is_named or not found[3].isascii():
                return found[0]
            space = " " if found[0].startswith(" ") else ""
            return f"{space}ACTION {self._number(kind, found[3]) if kind else found[3]}"

        return self._cancelled.sub(as_action, text)

    def _kind_called(self, typed: str) -> str:
        return next(kind for kind, _ in self._rules.kinds if re.fullmatch(kind, typed, re.IGNORECASE))

    def _number(self, kind: str, numeral: str) -> int:
        return self._rules.number_of(kind, min(lines.number_in(numeral), _HIGHEST_PLACE))


_vocabulary = lru_cache(maxsize=8)(_Vocabulary)
