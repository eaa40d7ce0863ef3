"""A letter's content with real details taken out, and everything else as it was written.

The writer's own become their character's. Anybody else's become a blank: their game address would tell the
reader who plays whom, and perhaps of a character that the reader has not met.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from email.utils import format_datetime
from urllib.parse import unquote

from gateway.mail.compose import compose_body
from gateway.mail.headers import mailbox_line, read_date, text_line
from gateway.mail.masking.addresses import AddressFinder, Identity, mailboxes_behind, spelled_like
from gateway.mail.masking.attachments import is_email, is_identifying, is_markup, text_in
from gateway.mail.masking.cutting import CONTENT_ID
from gateway.mail.masking.last_check import DEEPEST_EMAIL, LastCheck
from gateway.mail.masking.names import NameFinder, find_names
from gateway.mail.masking.signatures import has_telephone_number, without_alias_banners, without_signatures
from gateway.mail.masking.substitutions import ESCAPES, LINE_BREAKS, TAGS, Edit, Reading, Record, edited
from gateway.mail.message import MAX_TEXT_CHARACTERS, Attachment, Content, Mailbox, OverLimit
from gateway.mail.metadata.documents import without_home_folders
from gateway.mail.metadata.stripping import with_pictures_stripped, without_metadata
from gateway.mail.parse import read_mail

NO_ADDRESS = "[address removed]"
NO_NAME = "[name removed]"
NOBODY = Mailbox("Address removed", "removed@address.invalid")

# Thunderbird names the quoted message, and the writer's own ID names their provider.
_CITED_ID = re.compile(r"""cite="mid:[^"<>]{0,998}\"""")
_ARMOUR = re.compile(
    r"-----BEGIN PGP (?:SIGNATURE|PUBLIC KEY BLOCK)-----(?:[^-]|-(?!----))*+-----END PGP [A-Z ]{1,20}-----"
    r"|-----BEGIN PGP SIGNED MESSAGE-----\s{1,4}Hash: [\w, ]{1,40}"
)


@dataclass(frozen=True)
class _Pass:
    """The masking of one letter."""

    writer: Identity
    # For the writer's mailboxes that are not on record, if the letter names any.
    second_masker: "Masker | None"
    strips_files: bool
    record: Record
    former_html: str | None


class Masker:
    """Build one for a cast and keep it. Safe to share between threads."""

    def __init__(self, identities: Iterable[Identity]) -> None:
        everyone = list(identities)
        self._addresses = AddressFinder(everyone)
        self._last_check = LastCheck(everyone)
        self._game_names = {identity.name.casefold() for identity in everyone}
        self._game_addresses = {identity.address.lower() for identity in everyone if identity.address}
        self._name_finders: dict[tuple[tuple[str, ...], str], NameFinder] = {}

    def mask(
        self,
        content: Content,
        writer: Identity,
        record: Record | None = None,
        *,
        strip_files: bool = True,
        former_html: str | None = None,
    ) -> Content:
        """Each substitution is added to `record`. `former_html` is the HTML before any trim."""
        job = _Pass(
            writer, self._for_unknown_mailboxes(content, writer), strip_files, record or Record(), former_html
        )
        return self._content(content, job, depth=0)

    def edits(self, text: str, writer: Identity, *, markup: bool = False) -> list[Edit]:
        """Return each stretch of the text that is a real address or name, with what should stand there."""
        # Quoted-printable and flowed text are undone by now; these are the disguises that outlive decoding.
        written = Reading(text)
        readings = [written.without(ESCAPES)]
        if markup:
            readings.append(written.without(TAGS + ESCAPES))
        may_wrap = "@" in readings[-1].text or "://" in readings[-1].text
        unwrapped = [readings[-1].without(LINE_BREAKS)] if may_wrap else []
        edits: list[Edit] = []
        names = {self._names(writer): writer.name or NO_NAME}
        for reading in readings + unwrapped:
            found: list[Edit] = []
            for start, end, owner, at in self._addresses.find(reading.text):
                own = _is_same(owner, writer)
                address = writer.address if own else NO_ADDRESS
                if at != "@":
                    address = spelled_like(address if "@" in address else NOBODY.address, at)
                found.append((start, end, address))
                names.setdefault(self._names(owner), writer.name if own else NO_NAME)
            edits += _not_yet_found(reading.as_written(found), edits)
        for reading in readings:
            edits += reading.as_written(list(find_names(reading.text, names)))
        return edits

    def owners_in(self, text: str) -> set[Identity]:
        """Return the people whose real address the text holds."""
        return {found.owner for found in self._addresses.find(Reading(text).without(ESCAPES).text)}

    def leaks(self, content: Content, *heads: bytes) -> bool:
        """Say whether a real address of the cast is still to be found in a finished copy."""
        return self._last_check.finds_address(content, heads)

    def _names(self, identity: Identity) -> NameFinder:
        key = (tuple(identity.real_names), identity.name)
        if key not in self._name_finders:
            self._name_finders[key] = NameFinder(key[0], self._game_names | {identity.name.casefold()})
        return self._name_finders[key]

    def _for_unknown_mailboxes(self, content: Content, writer: Identity) -> "Masker | None":
        ours = self._game_addresses | {writer.address}
        boxes = [box for box in mailboxes_behind(content.text, ours) if not self.owners_in(box.address)]
        if not boxes:
            return None
        # Blanked, as in older history they may be somebody else's.
        masker = Masker(Identity((box.address,), (box.name,), "", "") for box in boxes)
        masker._game_names = self._game_names
        return masker

    def _text(self, text: str, job: _Pass, place: str, *, markup: bool = False) -> str:
        edits = self.edits(text, job.writer, markup=markup)
        if job.second_masker:
            edits += job.second_masker.edits(text, job.writer, markup=markup)
        job.record.add(place, text, edits, markup=markup)
        return without_home_folders(edited(text, edits, markup=markup) if edits else text)

    def _content(self, content: Content, job: _Pass, depth: int) -> Content:
        place = "an attached email" if depth else "the text"
        if job.writer.emails:  # The gateway's own mail and handouts have no writer, and quote nothing.
            content = self._in_character(without_alias_banners(content), job)
        subject = self._text(content.subject, job, place if depth else "the subject")
        text = self._text(_without_traces(content.text), job, place)
        page = content.html and self._text(_without_traces(content.html), job, place, markup=True)
        kept = (self._attachment(item, job, depth) for item in content.attachments)
        return Content(
            subject=subject,
            text=text,
            html=with_pictures_stripped(page) if page and job.strips_files else page,
            attachments=tuple(item for item in kept if item),
        )

    def _in_character(self, content: Content, job: _Pass) -> Content:
        """Return the content without any signature from its writer's real life."""

        def own_details(text: str) -> list[Edit]:
            edits = self.edits(text, job.writer)
            return [edit for edit in edits if edit[2] in (job.writer.name, job.writer.address)]

        if not (has_telephone_number(content.text) or self._may_name(content.text, job.writer)):
            return content
        content, signatures = without_signatures(content, own_details, job.former_html)
        job.record.add_signatures(signatures)
        return content

    def _may_name(self, text: str, writer: Identity) -> bool:
        """Take a quick look for the writer's details, to spare most letters the search for a signature."""
        lowered = text.lower()
        accounts = (email.lower().partition("@")[0] for email in writer.emails)
        return any(key in lowered for key in (*accounts, *self._names(writer).keys))

    def _attachment(self, attachment: Attachment, job: _Pass, depth: int) -> Attachment | None:
        if is_identifying(attachment):
            return None
        name = self._text(attachment.filename, job, "a file's name")
        in_name = [(*span, job.writer.name) for span in self._names(job.writer).in_file_name(name)]
        job.record.add("a file's name", name, in_name)
        masked = replace(
            attachment,
            filename=edited(name, in_name, markup=False),
            content_id=attachment.content_id and _neutral_content_id(attachment.content_id),
        )
        if is_email(attachment):
            raw = self._email(attachment.content, job, depth + 1)
            return replace(masked, content_type="message/rfc822", content=raw, charset=None)
        if job.strips_files:
            masked = replace(masked, content=without_metadata(masked.content) or masked.content)
        if not (found := text_in(masked)):
            return masked
        text, encoding = found
        markup = is_markup(attachment)
        clean = "".join(self._text(piece, job, masked.filename, markup=markup) for piece in _in_pieces(text))
        if markup and job.strips_files:
            clean = with_pictures_stripped(clean)
        if clean == text:
            return masked
        try:
            return replace(masked, content=clean.encode(encoding))
        except UnicodeError:
            return replace(masked, content=clean.encode("utf-8", "replace"), charset="utf-8")

    def _email(self, raw: bytes, job: _Pass, depth: int) -> bytes:
        """Write an attached email anew, since its own headers trace its whole way to a real mailbox."""
        try:
            if depth > DEEPEST_EMAIL:
                raise OverLimit(f"Emails may be attached inside one another {DEEPEST_EMAIL} deep.")
            mail = read_mail(raw)
        except OverLimit as limit:
            return b"Subject: Left out\r\n" + compose_body(Content("", f"This email was left out. {limit}"))
        content = self._content(mail.content, job, depth)
        people = {"From": mail.senders, "To": mail.to, "Cc": mail.cc}
        lines = [mailbox_line(name, [self._mailbox(m, job.writer) for m in people[name]]) for name in people]
        lines.append(text_line("Subject", content.subject))
        # In UTC, since a time zone says where somebody lives.
        if date := read_date(mail.header("date") or ""):
            lines.append(f"Date: {format_datetime(date)}\r\n")
        return "".join(lines).encode("ascii") + compose_body(content)

    def _mailbox(self, mailbox: Mailbox, writer: Identity) -> Mailbox:
        for owner in self.owners_in(mailbox.address):
            return Mailbox(writer.name, writer.address) if _is_same(owner, writer) else NOBODY
        return Mailbox(edited(mailbox.name, self.edits(mailbox.name, writer), markup=False), mailbox.address)


def _is_same(owner: Identity, writer: Identity) -> bool:
    # A Control who writes as an NPC is one person under two game names.
    return owner.emails[0] in writer.emails


def _not_yet_found(edits: list[Edit], earlier: list[Edit]) -> list[Edit]:
    """A looser reading finds the same addresses again, perhaps with a neighbouring word stuck on."""
    ends = {end for _, end, _ in earlier}
    return [edit for edit in edits if edit[1] not in ends]


def _in_pieces(text: str) -> Iterator[str]:
    """Cut a long file between lines or words, so that masking takes little more memory than the file."""
    start = 0
    while start < len(text):
        end = start + MAX_TEXT_CHARACTERS
        if end < len(text):
            half = end - MAX_TEXT_CHARACTERS // 2
            end = text.rfind("\n", half, end) + 1 or text.rfind(" ", half, end) + 1 or end
        yield text[start:end]
        start = end


def _without_traces(text: str) -> str:
    """Drop the marks of the writer's mail app that name their provider or their key."""
    if "cid:" in text or "CID:" in text:
        text = CONTENT_ID.sub(lambda match: f"cid:{_neutral_content_id(match[1])}", text)
    return _ARMOUR.sub("", _CITED_ID.sub("", text))


def _neutral_content_id(content_id: str) -> str:
    # In a link it is percent-encoded, and in its own header not (RFC 2392 §2).
    bare = unquote(content_id.strip("<> ")).encode("utf-8", "replace")
    return f"{hashlib.sha256(bare).hexdigest()[:24]}@part.invalid"
