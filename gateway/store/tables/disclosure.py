"""Who has been given which words. `policies.disclosure` defines words, positions and fingerprints."""

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base, PackedProse
from policies.disclosure.circulation import Origin


class GivenText(Base):
    """A briefing, handbook, result or letter, and who got it."""

    __tablename__ = "texts"

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    title: Mapped[str]
    letter_id: Mapped[int | None] = mapped_column(ForeignKey("letters.id"), index=True)
    author_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))
    # Characters whom every reader saw on it, and those who got it unseen. Staff are not listed.
    named: Mapped[list[int]]
    unnamed: Mapped[list[int]]
    region: Mapped[str | None]
    public: Mapped[bool]
    # Of a letter, only what was newly written.
    body: Mapped[str] = mapped_column("packed_body", PackedProse, key="body")
    # If set, `body` is empty, and stands for this many characters from the start of its letter's text.
    opening: Mapped[int | None]


class FiledFingerprint(Base):
    """By far the most numerous rows, so the table is one B-tree with no foreign key to check."""

    __tablename__ = "fingerprints"
    __table_args__ = ({"sqlite_with_rowid": False},)

    key: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    text_id: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    flanks: Mapped[int]


class FreshFingerprints(Base):
    """A text's fingerprints until they are filed. `gateway.store.fingerprints` packs them."""

    __tablename__ = "fresh_fingerprints"

    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    stamp: Mapped[int] = mapped_column(BigInteger)
    packed: Mapped[bytes]


class TextSharing(Base):
    """A later delivery carried a range of an earlier text's words to somebody new."""

    __tablename__ = "sharings"

    text_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    carrier_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
    first_word: Mapped[int] = mapped_column(primary_key=True)
    end_word: Mapped[int]


class GivenFile(Base):
    """An attachment that a letter carried, known by its SHA-256."""

    __tablename__ = "given_files"

    digest: Mapped[str] = mapped_column(primary_key=True)
    carrier_id: Mapped[int] = mapped_column(ForeignKey("texts.id"), primary_key=True)
