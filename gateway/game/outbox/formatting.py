"""What Control writes for players, rendered with the pictures that the game keeps."""

from dataclasses import replace

from gateway.errors import Refusal
from gateway.game.audience.check import NOBODY, Outgoing, refuse_private_words
from gateway.game.work import Work
from gateway.mail.markdown import Prose, render
from gateway.mail.message import MEGABYTE, Attachment, Content
from gateway.mail.pictures import NAME, as_attachment
from gateway.store.tables.admin import Picture

# In one mail. Base64 makes them a third larger, and a strict mailbox takes 10 MB.
MOST_PICTURE_BYTES = 7 * MEGABYTE


class Texts:
    """The texts of one mail. Give each to the wording as it is, and attach `pictures`.

    A caption stands in for a picture that is missing or would make the mail too heavy, and `faults` says so.
    """

    def __init__(self, work: Work) -> None:
        self._work = work
        self._pictures: dict[str, Attachment] = {}
        self._rendered: dict[str, Prose] = {}
        self.faults: list[str] = []

    @property
    def pictures(self) -> list[Attachment]:
        return list(self._pictures.values())

    def add(self, source: str) -> Prose:
        if source not in self._rendered:
            self._rendered[source] = render(source, self._picture)
        return self._rendered[source]

    def _picture(self, name: str) -> Attachment | None:
        if name in self._pictures:
            return self._pictures[name]
        picture = find_picture(self._work, name)
        if picture is None:
            fault = f"There is no picture “{name[:80]}”. Put it in with “Add a picture”."
        elif sum(len(each.content) for each in (*self.pictures, picture)) > MOST_PICTURE_BYTES:
            fault = f"The pictures are over the limit of {MOST_PICTURE_BYTES // MEGABYTE} MB for one mail."
        else:
            self._pictures[name] = picture
            return picture
        if fault not in self.faults:
            self.faults.append(fault)
        return None

    def check(self) -> None:
        """Refuse the faults in a mail that is sent at once, since its writer is there to mend them."""
        if self.faults:
            raise Refusal("\n".join(self.faults))


def rendered(work: Work, source: str) -> Prose:
    return Texts(work).add(source)


def checked(work: Work, source: str) -> Prose:
    texts = Texts(work)
    prose = texts.add(source)
    texts.check()
    return prose


def add_picture(work: Work, picture: Attachment, original: bytes = b"") -> None:
    """Store a picture that is already `fit_for_mail`, which is too slow to do under the write lock.

    Only its `original` can be recognised as a photo from private mail.
    """
    upload = Content("", "", attachments=(replace(picture, content=original),))
    refuse_private_words(work, Outgoing(upload, [NOBODY], work.actor), is_draft=True)
    work.session.merge(Picture(name=picture.filename, content=picture.content))


def find_picture(work: Work, name: str) -> Attachment | None:
    row = work.session.get(Picture, name) if NAME.fullmatch(name) else None
    return as_attachment(row.name, row.content) if row else None
