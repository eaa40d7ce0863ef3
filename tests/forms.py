"""A game with something on every page, and its forms, found by following links so that none is forgotten."""

import re
from collections import deque

import lxml.html

from gateway.rulesets.tempest.resolution import scenes
from tests.story import letter, prose, reply
from tests.turning import Table

TYPED = ".//*[@name][self::textarea or self::select or self::input[not(@type='hidden' or @type='file')]]"


def fill_the_desk(story):
    """Release turn 1, close turn 2 and fill each tray. Returns the pages that are unlike their shape."""
    table = Table(story)
    table.orders("ada", {})
    table.resolve("ada", "E6")
    table.release(anyway=True)
    for player in ("ada", "ben"):
        table.orders(player, {}, explore="B2")
    table.orders("cleo", {})
    table.close()
    table.do(scenes.gather, 2, [(table.id(player), 1) for player in ("ada", "ben")])
    for reader in ("dov", "ferryman", "control", "ben"):
        story.write("ada", reader)
    story.send(reply("ben", story.last("ben"), "TAP OUT"))
    story.send(letter("stranger@elsewhere.example", "ada", prose(9)))
    return [f"/turns/1/results/{table.id('ada')}", f"/turns/2/actions/{table.id('cleo')}/1"]


def shape(address):
    """Addresses that differ only in their numbers and filters lead to the same forms."""
    path, _, query = address.partition("#")[0].partition("?")
    chosen = re.findall(r"\bkind=\w+|\b(?:hex|player)=", query)
    return re.sub(r"\d+", "N", path), *chosen


def forms_on(page):
    return page.xpath("//main//form[@method='post']")


def pages_with_forms(admin, *also):
    """Return one page of each shape that has a form, by address. The pages in `also` come first."""
    waiting, met, found = deque([*also, "/"]), {shape(each) for each in also}, {}
    while waiting:
        response = admin.get(address := waiting.popleft(), follow_redirects=False)
        assert response.status_code < 400, address
        if response.is_redirect:
            links = [response.headers["location"]]
        elif response.headers["content-type"].startswith("text/html"):
            page = lxml.html.fromstring(response.text)
            links = page.xpath("//a/@href[starts-with(., '/')]")
            if forms_on(page):
                found[address] = page
        else:
            continue
        for link in links:
            if shape(link) not in met:
                met.add(shape(link))
                waiting.append(link.partition("#")[0])
    return found
