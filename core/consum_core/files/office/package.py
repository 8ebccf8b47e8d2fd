"""The XML parts of a zipped document. Names lose their namespaces, which vary by producer."""

import io
import posixpath
import zipfile

from lxml import etree

from consum_core.wire.errors import TooLarge

Element = etree._Element
_MAX_PART_BYTES = 50_000_000
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
)


class Package:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.names = set(self._archive.namelist())

    def part(self, name: str) -> Element:
        """An empty element if there is no such part."""
        if name not in self.names:
            return etree.Element("missing")
        if self._archive.getinfo(name).file_size > _MAX_PART_BYTES:
            raise TooLarge("unpacks to more than the converter takes.")
        try:
            root = etree.fromstring(self._archive.read(name), _PARSER)
        except etree.XMLSyntaxError as error:
            raise MemoryError if error.code == etree.ErrorTypes.ERR_NO_MEMORY else error from None
        for element in root.iter(etree.Element):
            element.tag = str(element.tag).rpartition("}")[2]
            if attributes := element.items():
                element.attrib.clear()
                for key, value in attributes:
                    # A slide has both an `id` and a relationship's.
                    prefix = "r" if "relationships}" in key else ""
                    element.set(prefix + key.rpartition("}")[2], value)
        return root

    def links(self, name: str) -> dict[str, str]:
        """The parts that a part points to, by the link's id and by its kind, such as `styles`."""
        folder, file = posixpath.split(name)
        links = {}
        for link in self.part(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            links[link.get("Id", "")] = links[posixpath.basename(link.get("Type", ""))] = target
        return links


def value(parent: Element | None, path: str, attribute: str = "val") -> str | None:
    """None if there is no such element, and "" if it lacks the attribute."""
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get(attribute, "")


def is_on(setting: str | None) -> bool:
    """A switch is on if it is there with no value."""
    return setting not in (None, "0", "false", "off", "none")
