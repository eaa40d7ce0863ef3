"""The map: what Control has put in each hex, and each player's own part of it as a picture for their mail."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from gateway.errors import Refusal
from gateway.files.spreadsheets import read_table, write_table
from gateway.game.work import Work
from gateway.mail.message import Attachment
from gateway.rulesets.tempest.discoveries import before_rewriting
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.sheets import hex_called, require_map
from gateway.rulesets.tempest.turns import Place
from gateway.store.tables.cast import Role
from gateway.store.tables.tempest_sheets import HexRow
from gateway.store.tempest_sheets import load_hexes, load_placed_npcs, place_npcs
from rules.phrases import at_most
from rules.tempest.hexes import HexMap, corners
from rules.tempest.names import MAX_NAME, exactly
from rules.tempest.sheet import Sheet, Sight

COLUMNS = ("hex", "name", "description", "npcs", "notes")
_ALIASES = {
    **dict.fromkeys(("label", "hex id", "coordinates"), "hex"),
    **dict.fromkeys(("place", "place name", "title"), "name"),
    **dict.fromkeys(("descriptions", "player description"), "description"),
    "npc": "npcs",
    **dict.fromkeys(("note", "control notes", "gm notes", "private notes"), "notes"),
}
_FAULTS_SHOWN = 30
CLEAR = "CLEAR"  # In a cell, this empties what a blank would leave alone.


@dataclass(frozen=True)
class MapRow:
    label: str
    name: str = ""
    description: str = ""
    notes: str = ""
    npc_ids: tuple[int, ...] = ()


def atlas(work: Work) -> dict[str, MapRow]:
    """Return every hex of the map, described or not."""
    rows, placed = load_hexes(work.session), load_placed_npcs(work.session)
    entries = {}
    for label in house_of(work).hexes.labels:
        row = rows.get(label)
        words = MapRow(label, row.name, row.description, row.notes) if row else MapRow(label)
        entries[label] = replace(words, npc_ids=tuple(placed[label]))
    return entries


def save_hex(work: Work, entry: MapRow) -> None:
    _store(work, _checked(work, entry))
    work.audit(f"Edited hex {entry.label}.")


def import_map(work: Work, filename: str, data: bytes) -> list[MapRow]:
    """Apply a file, and return the hexes that it changed."""
    changed = changes_in(work, filename, data)
    for entry in changed:
        _store(work, entry)
    if changed:
        work.audit(f"Imported {len(changed)} hexes of the map.")
    return changed


def changes_in(work: Work, filename: str, data: bytes) -> list[MapRow]:
    """Return the hexes as a file would leave them, if it changes them. A blank cell changes nothing."""
    require_map(work)
    before = atlas(work)
    rows = read_table(filename, data, COLUMNS, _ALIASES)
    if not rows or "hex" not in rows[0].cells:
        raise Refusal(f"{filename} names no hexes. It needs a row for each, under the heading “hex”.")
    entries: dict[str, MapRow] = {}
    faults = []
    for row in rows:
        try:
            entry = _checked(work, _from_cells(work, before, row.cells))
            if entries.setdefault(entry.label, entry) != entry:
                raise Refusal(f"{entry.label} already has a row.")
        except Refusal as refusal:
            faults.append(f"Row {row.number}: {refusal}")
    if faults:
        raise Refusal("\n".join([f"Nothing in {filename} was imported.", *at_most(faults, _FAULTS_SHOWN)]))
    return [entries[label] for label in before if entries.get(label, before[label]) != before[label]]


def export_map(work: Work, filename: str) -> bytes:
    """Return the map as a file that Control can fill in and import."""
    rows = [
        [
            each.label,
            each.name,
            each.description,
            "; ".join(work.cast[npc].handle for npc in each.npc_ids),
            each.notes,
        ]
        for each in atlas(work).values()
    ]
    return write_table(filename, COLUMNS, rows)


def _from_cells(work: Work, before: Mapping[str, MapRow], cells: Mapping[str, str]) -> MapRow:
    if not cells["hex"]:
        raise Refusal("It does not say which hex it is about.")
    old = before[hex_called(work, cells["hex"])]
    cells = {column: "" if cell == CLEAR else cell for column, cell in cells.items() if cell}
    return MapRow(
        old.label,
        cells.get("name", old.name),
        cells.get("description", old.description),
        cells.get("notes", old.notes),
        _npcs_called(work, cells["npcs"]) if "npcs" in cells else old.npc_ids,
    )


def _npcs_called(work: Work, cell: str) -> tuple[int, ...]:
    npcs = [member for member in work.cast.members.values() if member.role is Role.NPC]
    found: list[int] = []
    for part in re.split(r"[;\n]", cell):
        # A name may have a comma of its own.
        names: Sequence[str] = [part] if exactly(part, npcs) else part.split(",")
        for name in filter(None, map(str.strip, names)):
            same = exactly(name, npcs)
            found.append(same[0].id if len(same) == 1 else work.cast.named(name).id)
    return tuple(found)


def _checked(work: Work, entry: MapRow) -> MapRow:
    name = " ".join(entry.name.split())
    if len(name) > MAX_NAME:
        raise Refusal(f"A hex's name has at most {MAX_NAME} letters. The rest goes in its description.")
    for npc_id in entry.npc_ids:
        npc = work.cast.members.get(npc_id)
        if npc is None or npc.role is not Role.NPC:
            raise Refusal(
                f"{npc.name if npc else 'That'} is not an NPC, and only NPCs are placed on the map."
            )
    return replace(
        entry, label=hex_called(work, entry.label), name=name, npc_ids=tuple(sorted({*entry.npc_ids}))
    )


def _store(work: Work, entry: MapRow) -> None:
    before_rewriting(work, entry.label, entry.name, entry.description)
    work.session.merge(
        HexRow(label=entry.label, name=entry.name, description=entry.description, notes=entry.notes)
    )
    place_npcs(work.session, entry.label, entry.npc_ids)


CONTENT_ID = "map@tempest.invalid"
SEA = "#12303f"
# Fill and lettering.
COLOURS = {
    Sight.HOME: ("#f0b94a", "#2b1d00"),
    Sight.REVEALED: ("#f4eedd", "#12303f"),
    Sight.IN_RANGE: ("#2f7f9b", "#ffffff"),
    Sight.FOG: ("#243f4d", "#93a8b2"),
}

# Twice a phone's width, for sharp screens. A big map keeps its labels legible and grows instead.
_WIDTH = 640
_RADII = (30, 74)
_MARGIN = 24
_SMALLEST_NAMED = 44  # In a hex of a smaller radius, a name could not be read.
_NAME_WIDTH = 12
_SMOOTHING = 3
_PALETTE_SIZE = 48


def map_picture(sheet: Sheet, hexes: HexMap, places: Mapping[str, Place]) -> Attachment:
    """Draw a player's map. `places` are as they last read of them, so the picture tells nothing new."""
    chart = Sheet(home=sheet.home, revealed=sheet.revealed, visited=sheet.visited)
    names = frozenset((label, places[label].name) for label in chart.charted & places.keys())
    return Attachment("map.png", "image/png", _drawn(chart, hexes, names), CONTENT_ID, inline=True)


def _caption(name: str, radius: int) -> str:
    """Return a name as it fits in a hex. The font has only plain letters, and the mail lists every name."""
    letters = unicodedata.normalize("NFKD", name.replace("’", "'"))
    letters = "".join(each for each in letters if not unicodedata.combining(each))
    if radius < _SMALLEST_NAMED or not letters.isascii():
        return ""
    return textwrap.fill(letters, _NAME_WIDTH, max_lines=2, placeholder="...")


@lru_cache(maxsize=128)  # Compatriots start with one map, and a player's changes once a turn.
def _drawn(sheet: Sheet, hexes: HexMap, named: frozenset[tuple[str, str]]) -> bytes:
    radius = min(max(int((_WIDTH - 2 * _MARGIN) / hexes.extent(1)[0]), _RADII[0]), _RADII[1])
    width, height = (round(length) + 2 * _MARGIN for length in hexes.extent(radius))
    picture = Image.new("P", (width, height), 0)
    picture.putpalette(_palette().getpalette() or [])
    centres, names = hexes.centres(radius), dict(named)
    for label, sight in sheet.sights(hexes).items():
        x, y = centres[label]
        visited = label in sheet.visited and label not in sheet.charted
        standing = "home" if sight is Sight.HOME else "visited" if visited else ""
        tile = _tile(label, sight, _caption(names.get(label, ""), radius) or standing, radius)
        picture.paste(tile, (round(x) - radius + _MARGIN, round(y) - radius + _MARGIN), _outline(radius))
    png = BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


@lru_cache(maxsize=4096)
def _tile(label: str, sight: Sight, caption: str, radius: int) -> Image.Image:
    """Draw one hex large and shrink it, since Pillow does not smooth the edge of a polygon."""
    large = radius * _SMOOTHING
    fill, ink = COLOURS[sight]
    tile = Image.new("RGB", (2 * large, 2 * large), SEA)
    pen = ImageDraw.Draw(tile)
    pen.polygon(corners(large, large, large * 0.94), fill=fill)
    lift = large * 0.36 if caption else 0
    pen.text((large, large - lift), label, ink, ImageFont.load_default(large * 0.52), anchor="mm")
    if caption:
        font = ImageFont.load_default(large * 0.25)
        pen.text((large, large * 1.2), caption, ink, font, anchor="mm", align="center")
    return tile.reduce(_SMOOTHING).quantize(palette=_palette(), dither=Image.Dither.NONE)


@lru_cache(maxsize=8)
def _outline(radius: int) -> Image.Image:
    mask = Image.new("1", (2 * radius, 2 * radius))
    ImageDraw.Draw(mask).polygon(corners(radius, radius, radius), fill=1)
    return mask


@lru_cache(maxsize=1)
def _palette() -> Image.Image:
    """Return the sea's colour, and the blends along every edge. One palette keeps the file small."""
    edges = [(SEA, fill) for fill, _ in COLOURS.values()] + list(COLOURS.values())
    steps = _PALETTE_SIZE // len(edges)
    channels = b"".join(
        Image.blend(
            Image.new("RGB", (1, 1), start), Image.new("RGB", (1, 1), end), step / (steps - 1)
        ).tobytes()
        for start, end in edges
        for step in range(steps)
    )
    palette = Image.new("P", (1, 1))
    palette.putpalette(channels)
    return palette
