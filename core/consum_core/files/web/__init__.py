"""HTML as a browser shows it, less what surrounds the page's own text."""

from consum_core.files.prose import Block, Omissions
from consum_core.files.web.blocks import blocks_of
from consum_core.files.web.tree import visible_tree


def read_page(content: bytes, omissions: Omissions) -> list[Block]:
    return read_html(content.decode(), omissions, find_article=True)


def read_html(page: str, omissions: Omissions, find_article: bool) -> list[Block]:
    body, visible_html = visible_tree(page, omissions)
    if find_article:
        from consum_core.files.web.article import keep_only_the_article

        keep_only_the_article(body, visible_html, omissions)
    return blocks_of(body)
