"""Takes menus, teasers and readers' comments out of a page.

trafilatura says where the article is. Its own text is not used, since it drops table cells,
headings and short paragraphs from within an article.
"""

import re
from dataclasses import dataclass

import trafilatura

from consum_core.files.prose import Omissions, Run
from consum_core.files.web.tree import Node

_ROLES = {"navigation", "complementary", "contentinfo", "search", "dialog", "alertdialog", "menu"}
_COMMENTS = re.compile(
    r"(?<![a-z])(?:comments?(?:list)?|disqus|discussion|replies|responses)(?![a-z])"
)
_COMMENT_COUNT = re.compile(r"\d+ (?:comments?|replies|responses?)$|comments \(\d+\)", re.I)
_FURNITURE = re.compile(
    r"(?<![a-z])(?:related|recommended|promos?|teasers?|trending|most-?(?:read|popular)|outbrain"
    r"|taboola|sidebar|share|sharing|social|newsletter|subscribe|cookies?|consent|ads?"
    r"|advert\w*|sponsored|breadcrumbs?|menu|nav|navbar|footer|masthead)(?![a-z])"
)
# A class that gives an element's topic or state, and does not say what the element is.
_QUALIFIER = re.compile(
    r"(?<!\S)(?:(?:has|with|no|tag|category|topic|tone|format)-\S+"
    r"|(?:comments?|sidebar)-(?:open|closed|enabled|disabled|on|off)|subscribe-only)(?!\S)"
)
_SHINGLE_WORDS = 5
_MAX_TEASER_CHARS = 500
_MIN_OWN_CHARS = 80
_MIN_ARTICLE_CHARS = 500


@dataclass
class _Weight:
    """Of an element and all below it, in characters."""

    chars: int = 0
    linked: int = 0
    in_headings: int = 0
    chosen: int = 0
    """In what trafilatura takes for the article."""
    has_title: bool = False
    opens_with_link: bool | None = None
    has_linked_heading: bool = False

    @property
    def prose(self) -> int:
        return self.chars - self.linked - self.in_headings


Weights = dict[Node, _Weight]


def keep_only_the_article(body: Node, page: str, omissions: Omissions) -> None:
    """A page that is no article loses only its menus."""
    chosen = trafilatura.extract(page, include_comments=False, favor_precision=True) or ""
    words = _words(chosen)
    shingles = {tuple(words[i : i + _SHINGLE_WORDS]) for i in range(len(words))}
    weights = _weigh(body, shingles)
    whole = weights[body].prose
    _remove(body, {node for node in body.walk() if node.tag == "nav" and _is_menu(weights[node])})
    asides = {node for node in body.walk() if _is_prose_aside(node, weights[node])}
    own_asides = asides & _inside_the_article(body)
    furniture = _furniture(body, weights, own_asides)
    if weights[body].prose - sum(weights[n].prose for n in furniture) < _own_chars(body, weights):
        # A list of stories, or a forum's thread: what looks like furniture is the page's text.
        furniture = {
            n for n in furniture if n.tag in ("footer", "aside") and _is_small(n, body, weights)
        }
    _remove(body, furniture)
    _narrow(body, _weigh(body, shingles), own_asides)
    kept = _weigh(body, set())
    # However short, an aside may be a correction.
    if (left_out := whole - kept[body].prose) > _MIN_OWN_CHARS or asides - kept.keys():
        share = max(left_out / max(whole, 1), 0.01)
        omissions.warn(f"{share:.0%} of the page's text was left out: comments, teasers or menus.")


def _is_prose_aside(node: Node, weight: _Weight) -> bool:
    is_aside = node.tag == "aside" or node.attributes.get("role") == "complementary"
    return is_aside and 2 * weight.prose > weight.linked and not weight.has_linked_heading


def _inside_the_article(body: Node) -> set[Node]:
    """What the page marks as such, and what stands between paragraphs."""
    tag = "article" if any(node.tag == "article" for node in body.walk()) else "main"
    inside: set[Node] = set()
    for node in body.walk():
        children = node.elements()
        if node.tag == tag or node in inside:
            inside.update(children)
        elif paragraphs := [i for i, child in enumerate(children) if child.tag == "p"]:
            inside.update(children[paragraphs[0] : paragraphs[-1]])
    return inside


def _own_chars(body: Node, weights: Weights) -> int:
    """The least that a page says itself, if the rest is furniture."""
    has_article = any(n.tag == "article" and weights[n].has_title for n in body.walk())
    return 1 if has_article else min(_MIN_OWN_CHARS, weights[body].prose // 4 + 1)


def _is_menu(weight: _Weight) -> bool:
    """A <nav> that was never closed holds the rest of the page."""
    return not (weight.has_title or weight.chosen) or weight.linked > weight.prose


def _is_small(node: Node, body: Node, weights: Weights) -> bool:
    return 2 * weights[node].prose < weights[body].prose


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _weigh(body: Node, shingles: set[tuple[str, ...]]) -> Weights:
    weights: Weights = {}
    for node in reversed([*body.walk()]):
        own = weights[node] = _Weight(has_title=node.tag in ("h1", "main"))
        for child in node.children:
            below = _of_text(child, shingles) if isinstance(child, Run) else weights[child]
            if below.chars and own.opens_with_link is None:
                own.opens_with_link = below.opens_with_link
            own.chars += below.chars
            own.linked += below.linked
            own.in_headings += below.in_headings
            own.chosen += below.chosen
            own.has_title |= below.has_title
            own.has_linked_heading |= below.has_linked_heading
        if node.tag == "a" and not node.attributes.get("href", "#").startswith("#"):
            own.has_linked_heading |= own.in_headings > 0
            own.linked, own.in_headings, own.opens_with_link = own.chars, 0, True
        elif re.fullmatch("h[1-6]", node.tag):
            own.has_linked_heading = own.linked == own.chars > 0
            own.in_headings = own.chars - own.linked
    return weights


def _of_text(run: Run, shingles: set[tuple[str, ...]]) -> _Weight:
    chars = len(" ".join(run.text.split()))
    is_chosen = tuple(_words(run.text[:200])[:_SHINGLE_WORDS]) in shingles
    return _Weight(chars, chosen=chars * is_chosen, opens_with_link=False)


def _furniture(body: Node, weights: Weights, own_asides: set[Node]) -> set[Node]:
    """The outermost elements that are no part of the page's own text."""
    found, waiting = set(), [body]
    while waiting:
        children = waiting.pop().elements()
        sections = [child for child in children if _is_named_after_its_heading(child)]
        for child in children:
            weight = weights[child]
            is_section = len(sections) > 1 and _is_named_after_its_heading(child)
            is_wrapper = weight.has_title and weight.prose > 0
            if child.tag in ("pre", "code") or is_wrapper:
                waiting += [child] * is_wrapper
            elif child in own_asides and not _is_named_as_furniture(child):
                waiting.append(child)
            elif _is_furniture(child, weight, weights[body], is_section):
                found.add(child)
            else:
                waiting.append(child)
    return found


def _is_named_after_its_heading(node: Node) -> bool:
    """As "Cookies" is in a privacy policy."""
    return "id" in node.attributes and bool(_opening_heading(node))


def _opening_heading(node: Node) -> str:
    headings = (child for child in node.elements()[:2] if re.fullmatch("h[1-6]", child.tag))
    runs = (run for heading in headings for inner in heading.walk() for run in inner.children)
    return " ".join(" ".join(run.text for run in runs if isinstance(run, Run)).split())


def _name(node: Node, is_section: bool) -> str:
    """What the page's author calls it, in lower case with hyphens."""
    attributes = node.attributes
    names = [attributes.get(key, "") for key in ("class", "itemprop", "itemtype", "data-component")]
    names += ["" if is_section else attributes.get("id", ""), node.tag * ("-" in node.tag)]
    name = re.sub("(?<=[a-z])(?=[A-Z])|_", "-", " ".join(names)).lower()
    return _QUALIFIER.sub("", name)


def _is_named_as_furniture(aside: Node) -> bool:
    """Within an article, a sidebar is a box of facts."""
    name = _name(aside, is_section=False).replace("sidebar", "")
    is_counted = _COMMENT_COUNT.match(_opening_heading(aside))
    return bool(_FURNITURE.search(name) or _COMMENTS.search(name) or is_counted)


def _is_furniture(node: Node, weight: _Weight, page: _Weight, is_section: bool) -> bool:
    if not (node.is_block or node.tag == "a" or "-" in node.tag) or weight.has_title:
        return False
    if node.tag in ("tr", "td", "th") or re.fullmatch("h[1-6]", node.tag):
        return False
    name = _name(node, is_section)
    is_most = 2 * weight.chosen > page.chosen and weight.chosen > _MIN_OWN_CHARS
    role = node.attributes.get("role")
    if role in ("note", "doc-footnote", "doc-endnotes") or "footnote" in name:
        return False
    if node.tag in ("aside", "footer") or role in _ROLES:
        return not is_most or weight.has_linked_heading
    if _COMMENT_COUNT.match(_opening_heading(node)):
        return True
    if comments := _COMMENTS.search(name):
        # A paper has a discussion too.
        is_sure = comments[0].startswith(("comment", "disqus"))
        return (is_sure or not weight.chosen) and node.tag != "a"
    is_data = node.tag == "table" and not weight.linked  # Such as `share-price`.
    if node.tag != "a" and not is_data and _FURNITURE.search(name):
        return not is_most or weight.has_linked_heading
    is_card = weight.has_linked_heading or (node.tag == "article" and weight.opens_with_link)
    return bool(is_card) and weight.chars < _MAX_TEASER_CHARS and not (weight.chosen and is_most)


def _narrow(body: Node, weights: Weights, own_asides: set[Node]) -> None:
    """Keeps the element that holds the article, and the headline if that stands above it."""
    articles = [node for node in body.walk() if _is_whole_article(node, weights[node])]
    if len(articles) == 1:
        body.children = [*articles]
        return
    path, chosen = [body], weights[body].chosen
    while inner := next((n for n in path[-1].elements() if weights[n].chosen == chosen > 0), None):
        path.append(inner)
    marked = (
        node
        for node in reversed(path)
        if node.tag == "main"
        or node.attributes.get("role") == "main"
        or (node.tag == "article" and (weights[node].has_title or own_asides & {*node.walk()}))
    )
    scope = next(marked, None)
    if scope is None:
        scope = next(
            node for node in reversed(path) if node.tag in ("div", "article", "td", "body")
        )
        if chosen < _MIN_ARTICLE_CHARS or weights[body].prose > 1.5 * weights[scope].prose:
            return
    path = path[: path.index(scope) + 1]
    is_titled = any(node.tag == "h1" for node in scope.walk())
    for parent, inner in zip(path[-2::-1], path[:0:-1], strict=True):
        above = parent.children[: parent.children.index(inner)]
        titles = [i for i, n in enumerate(above) if isinstance(n, Node) and weights[n].has_title]
        parent.children = [*above[titles[-1] :], inner] if titles and not is_titled else [inner]
        is_titled |= bool(titles)


def _is_whole_article(node: Node, weight: _Weight) -> bool:
    """Some sites put only the headline and its standfirst in an <article>."""
    if node.tag != "article" or not weight.has_title or weight.prose < 2 * _MIN_OWN_CHARS:
        return False
    parts = (part for part in node.elements() if part.tag != "header")
    return sum(inner.tag == "p" for part in parts for inner in part.walk()) > 1


def _remove(body: Node, unwanted: set[Node]) -> None:
    for node in body.walk():
        node.children = [c for c in node.children if isinstance(c, Run) or c not in unwanted]
