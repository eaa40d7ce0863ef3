"""Authentication-Results (RFC 8601), as the server in front of us wrote it.

A forger's own header can stand directly beneath the server's, under the same name (§7.1). So only the topmost
is read, or, for a provider that writes several, those down to the one that it is known to write last.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# Microsoft's header may start at its first result, with no name.
NAMELESS = "mx.microsoft.com"
# Where each method says whose pass it is.
_DOMAIN_IN = {"dkim": ("header.d", "header.i"), "spf": ("smtp.mailfrom",), "dmarc": ("header.from",)}
# Providers that write a run of headers, and the methods that mark its last. Fastmail gives all three verdicts
# in its fourth. iCloud gives DMARC, then each DKIM signature, then SPF, in a header each.
_RUN_ENDS_WITH = {"messagingengine.com": {"dkim", "spf", "dmarc"}, "icloud.com": {"spf"}}
_TOKEN = re.compile(r'\\.|[()"]|[^\\()"]+', re.S)


@dataclass(frozen=True)
class Result:
    method: str
    verdict: str
    domain: str


def believed_results(headers: Iterable[tuple[str, str]], authserv_id: str) -> list[Result] | None:
    """Return the topmost report's results, or None unless it is by that server or a host in its domain.

    `headers` are all of the message's, top first, with their names in lower case.
    """
    wanted = authserv_id.lower()
    last_methods = next((last for name, last in _RUN_ENDS_WITH.items() if _within(wanted, name)), None)
    believed: list[Result] | None = None
    for report in _topmost_run(headers):
        name, results = _read_report(report)
        methods = {result.method for result in results}
        if not _within(name, wanted) or _repeats(methods, believed or []):
            break
        believed = [*(believed or []), *results]
        if last_methods is None or methods & last_methods:
            break
    return believed


def _topmost_run(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield the reports down to the next Received or From, where somebody else's headers begin."""
    begun = False
    for name, value in headers:
        if name == "authentication-results":
            begun = True
            yield value
        elif begun and name in ("received", "from"):
            return


def _repeats(methods: set[str], earlier: list[Result]) -> bool:
    """Say whether this is a second DMARC verdict, which cannot be the provider's."""
    return "dmarc" in methods and any(result.method == "dmarc" for result in earlier)


def _within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


def _read_report(header: str) -> tuple[str, list[Result]]:
    text = " ".join(_bare(header).lower().split())
    clauses = [clause.split() for clause in text.replace(" =", "=").split(";")]
    name = clauses[0][0] if clauses[0] else ""
    results = [result for words in clauses if words and (result := _result(words))]
    return NAMELESS if "=" in name else name, results


def _result(words: list[str]) -> Result | None:
    method, _, verdict = words[0].partition("=")
    if method not in _DOMAIN_IN:
        return None
    values = [word.partition("=") for word in words[1:]]
    identity = next((value for key in _DOMAIN_IN[method] for name, _, value in values if name == key), "")
    return Result(method, verdict, identity.rpartition("@")[2])


def _bare(text: str) -> str:
    """Drop comments and defuse quoted strings, since both can hold words of the sender's choosing.

    Return "" if such words may have broken out, as `")"@example.org` does from a comment that repeats it.
    """
    kept, depth, quoted = [], 0, False
    for token in _TOKEN.findall(text):
        if token == '"':
            if depth:
                return ""
            quoted = not quoted
        elif quoted:
            kept.append(re.sub(r"[^\w.@-]", "_", token))
        elif token in ("(", ")"):
            depth += 1 if token == "(" else -1
            if depth < 0:
                return ""
            kept.append(" ")
        elif not depth:
            kept.append(token)
    return "" if depth or quoted else "".join(kept)
