"""What a game on its own domain must publish: its signing key, and its DNS records."""

from collections.abc import Iterator
from pathlib import Path

from gateway.config.editing import write_privately
from gateway.errors import Refusal
from gateway.service.doctor.report import Caution, Check, Health, attempt
from gateway.transport.dkim import KEY_FILE, Signer, load_signer, new_key, read_tags
from gateway.transport.sockets import DnsTrouble, Resolver

SPF = "v=spf1 mx ~all"
DMARC = "v=DMARC1; p=quarantine"
LONGEST_STRING = 255  # RFC 1035 §3.3
MEND_DNS = "Check this computer's connection, or set `dns_server`."


def check_records(domain: str, signer: Signer | None, resolver: Resolver) -> Iterator[Check]:
    try:
        yield attempt("MX record", _mx, domain, resolver)
        yield attempt("SPF record", _spf, domain, resolver)
        yield attempt("DKIM record", _dkim, signer, resolver)
        yield attempt("DMARC record", _dmarc, domain, resolver)
    except DnsTrouble as trouble:
        yield Check("DNS", Health.FAILED, f"{trouble}. {MEND_DNS}")


def _mx(domain: str, resolver: Resolver) -> str:
    hosts = [host for host in resolver(domain, "MX") if host]
    if not hosts:
        raise Refusal(f"{domain} has none. Add one that names the machine taking its mail.")
    for host in hosts:
        if not (resolver(host, "A") or resolver(host, "AAAA")):
            raise Refusal(f"It names {host}, which has no address. Add an A record.")
    return f"Mail for {domain} goes to {', '.join(sorted(hosts))}."


def _spf(domain: str, resolver: Resolver) -> str:
    records = [record for record in resolver(domain, "TXT") if record.lower().startswith("v=spf1")]
    if not records:
        raise Caution(f"Mail may go to spam. Add a TXT record at {domain}: {SPF}")
    if len(records) > 1:
        raise Refusal(f"{domain} has several, so none counts. Merge them into one.")
    return f"“{records[0]}”. It must cover the server that sends your mail."


def _dkim(signer: Signer | None, resolver: Resolver) -> str:
    if signer is None:
        raise Caution("Mail goes out unsigned, unless your smarthost signs it. Run `tempest dkim`.")
    keys = [read_tags(record).get("p") for record in resolver(signer.record_name, "TXT")]
    if signer.public_key in keys:
        return "The published key is ours."
    found = "does not match our key, and may be cut short" if keys else "is missing"
    raise Refusal(
        f"The TXT record at {signer.record_name} {found}. The admin's mail settings show it, "
        "and so does `tempest dkim`."
    )


def _dmarc(domain: str, resolver: Resolver) -> str:
    labels = domain.split(".")
    for parent in (".".join(labels[at:]) for at in range(len(labels) - 1)):
        for record in resolver(f"_dmarc.{parent}", "TXT"):
            if record.startswith("v=DMARC1"):
                return f"“{record}”."
    raise Caution(f"Others can pose as the game. Add a TXT record at _dmarc.{domain}: {DMARC}")


def make_key(home: Path) -> bool:
    """Make a signing key unless there is one, and say whether one was made."""
    if (home / KEY_FILE).exists():
        return False
    try:
        write_privately(home / KEY_FILE, new_key())
    except OSError as error:
        raise Refusal(f"{KEY_FILE} cannot be written: {error.strerror}.") from None
    return True


def records_to_publish(home: Path, domain: str) -> str:
    """Return the DNS records as lines of a zone file, or nothing if the game has no key."""
    signer = load_signer(home, domain)
    if signer is None:
        return ""
    key = " ".join(
        f'"{signer.record[at : at + LONGEST_STRING]}"' for at in range(0, len(signer.record), LONGEST_STRING)
    )
    return f"""\
; Publish these where the DNS of {domain} is kept, then check the mail again.

; The signing key. If the form has one box, join the quoted parts with nothing between them.
{signer.record_name}. IN TXT {key}

; Where mail goes. Name the machine that takes it, which needs an A record too.
{domain}. IN MX 10 mail.{domain}.

; Who may send. If a provider sends for you, add its `include:` before ~all.
{domain}. IN TXT "{SPF}"

; What others should do with forgeries.
_dmarc.{domain}. IN TXT "{DMARC}\""""
