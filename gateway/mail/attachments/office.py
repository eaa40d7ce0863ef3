"""Word, PowerPoint, Excel and OpenDocument files, which are all zipped XML.

The XML is read directly, because a document library shows only the body. Text boxes, footnotes, comments
and tracked deletions reach a recipient too.
"""

import re
from zipfile import ZipFile, ZipInfo

from lxml import etree

from gateway.mail.attachments.extracted import Collector

MAIN_PARTS = ("word/document.xml", "content.xml")
TEXT_PARTS = re.compile(
    r"word/(?:document|header|footer|footnotes|endnotes|comments|diagrams/data)\d*\.xml"
    r"|ppt/(?:slides|notesSlides|comments)/\w+\.xml"
    r"|xl/(?:sharedStrings|comments\d*|worksheets/\w+)\.xml"
    r"|content\.xml|styles\.xml"
)
ENCLOSED = re.compile(r"(?:word|ppt|xl)/(?:media|embeddings)/|Pictures/|word/[^/]+\.(?:html?|mht|rtf|txt)$")
NUMBERING = "word/numbering.xml"
PARAGRAPHS = ("p", "h", "si", "is", "comment")
SPACING = {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "s": " ", "noBreakHyphen": "-"}
# Field codes, the older copy of a text box, tab stops, positions, and a spreadsheet's numbers and formulas.
NOT_TEXT = ("instrText", "Fallback", "tabs", "posOffset", "align", "pctWidth", "pctHeight", "v", "f")


def is_office_document(archive: ZipFile) -> bool:
    names = set(archive.namelist())
    return "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names


def read_office_document(archive: ZipFile, collector: Collector) -> list[ZipInfo]:
    """Add the text, body first. Returns the pictures and other files inside, still to be read."""
    parts = [entry for entry in archive.infolist() if TEXT_PARTS.fullmatch(entry.filename)]
    if not parts:
        collector.note("This kind of Office file cannot be read.")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    for entry in sorted(parts, key=lambda entry: entry.filename not in MAIN_PARTS):
        xml = collector.unzip(archive, entry)
        collector.look_through(xml)
        root = etree.fromstring(xml, parser)
        if entry.filename == "word/document.xml" and NUMBERING in archive.namelist():
            _number_items(
                root, etree.fromstring(collector.unzip(archive, archive.getinfo(NUMBERING)), parser)
            )
        text = _text(root, in_paragraph=False)
        collector.add(re.sub(r"\n{3,}", "\n\n", text))
    for entry in archive.infolist():
        if entry.filename.endswith((".xml", ".rels")) and not TEXT_PARTS.fullmatch(entry.filename):
            collector.look_through(collector.unzip(archive, entry))  # Where links lead, and titles.
    return [entry for entry in archive.infolist() if ENCLOSED.match(entry.filename)]


def word_attribute(element: etree._Element | None, name: str = "val") -> str | None:
    return None if element is None else element.get(f"{{{etree.QName(element).namespace}}}{name}")


def _number_items(document: etree._Element, numbering: etree._Element) -> None:
    """Label the items of lists that count 1, 2, 3, since Word stores only the rule (ECMA-376 §17.9)."""
    levels = {
        (word_attribute(rule, "abstractNumId"), word_attribute(level, "ilvl")): level
        for rule in numbering.iterfind("{*}abstractNum")
        for level in rule.iterfind("{*}lvl")
    }
    rules, restarts = {}, {}
    for each in numbering.iterfind("{*}num"):
        name = word_attribute(each, "numId")
        rules[name] = word_attribute(each.find("{*}abstractNumId"))
        for override in each.iterfind("{*}lvlOverride"):
            restarts[name, word_attribute(override, "ilvl")] = word_attribute(
                override.find("{*}startOverride")
            )
    reached: dict[str | None, dict[int, int]] = {}
    for item in document.iterfind(".//{*}p/{*}pPr/{*}numPr"):
        name, depth = word_attribute(item.find("{*}numId")), word_attribute(item.find("{*}ilvl")) or "0"
        if (level := levels.get((rules.get(name), depth))) is None:
            continue
        # An item starts the levels below it again.
        counts = {
            above: count for above, count in reached.get(rules[name], {}).items() if above <= int(depth)
        }
        start = restarts.pop((name, depth), None)
        if start is None and int(depth) in counts:
            counts[int(depth)] += 1
        else:
            counts[int(depth)] = int(start or word_attribute(level.find("{*}start")) or 0)
        reached[rules[name]] = counts
        if word_attribute(level.find("{*}numFmt")) == "decimal":
            label = (word_attribute(level.find("{*}lvlText")) or "-")[:40]
            for above, count in counts.items():
                label = label.replace(f"%{above + 1}", str(count))
            item.set("label", label)


def _text(element: etree._Element, *, in_paragraph: bool) -> str:
    name = str(element.tag).rpartition("}")[2]
    if name in NOT_TEXT:
        return ""
    in_paragraph = in_paragraph or name in PARAGRAPHS
    # Word keeps its text in leaves, with only indentation between them; OpenDocument mixes text and elements.
    mixed = in_paragraph and "opendocument" in str(element.tag)
    pieces = [
        SPACING.get(name, ""),
        (element.text or "") if mixed or (in_paragraph and not len(element)) else "",
    ]
    for child in element:
        pieces += [_text(child, in_paragraph=in_paragraph), (child.tail or "") if mixed else ""]
    text = "".join(pieces)
    if name == "numPr":
        return element.get("label", "-") + " "
    if name in ("tc", "table-cell"):
        return " ".join(text.split()) + "\t"
    if name in ("tr", "table-row"):
        return text.rstrip("\t") + "\n"
    return text + "\n\n" if name in PARAGRAPHS else text + "\n" if name in ("tbl", "table") else text
