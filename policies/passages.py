"""What the policies on pasted words share: adding passages up, and reporting them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from policies.disclosure.fingerprints import SHINGLE, SURE_RUN
from policies.disclosure.words import PASSAGE_WORDS, Page, Phrases, count_words, opening
from policies.finding import Evidence, Finding, Notice, Remedy
from policies.letter import Exposure, Layer, Provenance, Recipient


def beyond_quotation(exposures: Iterable[Exposure]) -> list[Exposure]:
    """The passages from each text of which too much is taken. Scraps of a sentence do not add up."""
    by_source: dict[Provenance, list[Exposure]] = defaultdict(list)
    for exposure in exposures:
        if count_words(exposure.words) >= SURE_RUN:
            by_source[exposure.provenance].append(exposure)
    return [one for taken in by_source.values() if total_words(taken) >= PASSAGE_WORDS for one in taken]


def total_words(exposures: Iterable[Exposure]) -> int:
    """Words that appear twice, as in a letter's plain and HTML versions, count once."""
    counted = Phrases(SHINGLE)
    total = 0
    for exposure in exposures:
        words = exposure.words
        repeated = counted.cover(words)
        total += count_words([word for position, word in enumerate(words) if position not in repeated])
        counted.add(words)
    return total


def report(policy: str, exposures: Sequence[Exposure], *, held: bool, remark: str = "") -> Finding:
    """One finding for some passages, showing the longest."""
    longest = max(exposures, key=lambda exposure: exposure.end - exposure.start)
    title, file = longest.provenance.title, longest.part.file
    others = " and other texts" if any(one.provenance.title != title for one in exposures) else ""
    words = total_words(exposures)
    readers = names(reader for exposure in exposures for reader in exposure.readers)
    summary = f"Shows {readers} {words} word{'' if words == 1 else 's'} from {title}{others}"
    evidence = Evidence(
        summary=f"{summary}{f', in {file.name}' if file else ''}. {remark}".strip(),
        excerpt=longest.part.page.excerpt(longest.start, longest.end),
        source=Page(longest.source[0]).excerpt(*longest.source[1:]) if longest.source else None,
        source_name=title,
        source_text_id=longest.provenance.text_id,
    )
    values = {"opening": opening(longest.passage), "filename": file.name if file else ""}
    return Finding(policy, held, evidence, Notice(policy, values) if held else None, _remedy(exposures))


def _remedy(exposures: Sequence[Exposure]) -> Remedy:
    in_body = [one for one in exposures if one.part.file is None]
    return Remedy(
        passages=tuple(dict.fromkeys(one.passage for one in in_body if one.source)),
        attachments=tuple(sorted({one.part.file.place for one in exposures if one.part.file})),
        history=any(one.layer in (Layer.HISTORY, Layer.FORWARD) for one in in_body),
    )


def names(recipients: Iterable[Recipient]) -> str:
    *first, last = dict.fromkeys(recipient.name for recipient in recipients)
    return f"{', '.join(first)} and {last}" if first else last
