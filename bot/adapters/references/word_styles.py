"""What a Word file's styles and lists add to its text, which mammoth does not look up."""

from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.etree import _Element as Element

from bot.adapters.references.formulae import in_symbol_font, is_script
from bot.adapters.references.numbering import DEEPEST_LEVEL, Level, ListCounter, whole_number

_FIRST_NUMERALS = {
    "bullet": "",
    "none": "",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalEnclosedCircle": "①",
    "aiueo": "ア",
    "aiueoFullWidth": "ア",
    "iroha": "イ",
    "irohaFullWidth": "イ",
    "japaneseCounting": "一",
    "ideographDigital": "一",
}
_DEEPEST_STYLE = 20
# In half points.
_LEAST_SHIFT = 3
_SINGLE_SPACING = 240

Settings = dict[str, str]


def attribute(element: Element | None, name: str = "val") -> str:
    return "" if element is None else str(element.get(f"{element.tag.partition('}')[0]}}}{name}", ""))


def _settings(properties: Element | None) -> Settings:
    """Those of a run or a paragraph that bear on what it says."""
    found: Settings = {}
    for setting in () if properties is None else properties.iterchildren("{*}*"):
        name = setting.tag.rpartition("}")[2]
        if name == "numPr":
            found |= _settings(setting)
        elif name == "rFonts":
            found |= {"font": font} if (font := attribute(setting, "ascii")) else {}
        elif name == "spacing":
            found |= {"line": line} if (line := attribute(setting, "line")) else {}
        else:
            found[name] = attribute(setting) or "true"
    return found


def _is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iterchildren("{*}style")}
        self._usual = _settings(styles.find(".//{*}pPrDefault/{*}pPr"))
        self._resolved: dict[tuple[str, str], Settings] = {}
        self._lists = {attribute(each, "numId"): each for each in numbering.iterchildren("{*}num")}
        self._definitions = {
            attribute(each, "abstractNumId"): each for each in numbering.iterchildren("{*}abstractNum")
        }

    def _of_style(self, name: str, kind: str) -> Settings:
        if (name, kind) not in self._resolved:
            found: Settings = {}
            style = self._styles.get(name)
            for _ in range(_DEEPEST_STYLE):
                if style is not None:
                    found = _settings(style.find(f"{{*}}{kind}")) | found
                    style = self._styles.get(attribute(style.find("{*}basedOn")))
            self._resolved[name, kind] = found
        return self._resolved[name, kind]

    def _of_paragraph(self, paragraph: Element) -> Settings:
        own = _settings(paragraph.find("{*}pPr"))
        return self._usual | self._of_style(own.get("pStyle", "Normal"), "pPr") | own

    def line_spacing(self, root: Element) -> float:
        """That of the middle paragraph, in lines."""
        stated = (self._of_paragraph(paragraph).get("line") for paragraph in root.iter("{*}p"))
        spacings = sorted(whole_number(line, _SINGLE_SPACING) for line in stated)
        return spacings[len(spacings) // 2] / _SINGLE_SPACING if spacings else 1

    def apply(self, root: Element) -> None:
        """Blank what is hidden or struck out, and say on each run itself whether it is raised."""
        for paragraph in root.iter("{*}p"):
            before = ""
            for shift, group in groupby(self._runs(paragraph), key=lambda each: each[1].get("position")):
                runs = list(group)
                text = "".join(part.text or "" for run, _ in runs for part in run.iterchildren("{*}t"))
                height = whole_number(shift, 0)
                if abs(height) >= _LEAST_SHIFT and is_script(text, before):
                    for _, settings in runs:
                        settings["vertAlign"] = "superscript" if height > 0 else "subscript"
                for run, settings in runs:
                    _set(run, settings)
                before = text or before

    def _runs(self, paragraph: Element) -> Iterator[tuple[Element, Settings]]:
        usual = self._of_style(attribute(paragraph.find("{*}pPr/{*}pStyle")), "rPr")
        for run in own_runs(paragraph):
            own = _settings(run.find("{*}rPr"))
            yield run, usual | self._of_style(own.get("rStyle", ""), "rPr") | own

    def list_labels(self, root: Element) -> Iterator[tuple[Element, str]]:
        """Each numbered paragraph, with its number. Lists that share a definition count on together."""
        counters: dict[Element, ListCounter] = {}
        lists: dict[str, tuple[dict[int, Level], dict[int, int]]] = {}
        for paragraph in list(root.iter("{*}p")):
            settings = self._of_paragraph(paragraph)
            name = settings.get("numId", "")
            definition = self._definition(name)
            if definition is None or _is_removed(paragraph):
                continue
            if name not in lists:
                lists[name] = _levels(definition, self._lists[name])
            levels, restarts = lists[name]
            depth = whole_number(settings.get("ilvl"), 0)
            counter = counters.setdefault(definition, ListCounter())
            if label := counter.label(levels, depth, restarts.pop(depth, None)):
                yield paragraph, label

    def _definition(self, name: str, may_link: bool = True) -> Element | None:
        if name not in self._lists:
            return None
        found = self._definitions.get(attribute(self._lists[name].find("{*}abstractNumId")))
        if may_link and found is not None and (link := attribute(found.find("{*}numStyleLink"))):
            return self._definition(self._of_style(link, "pPr").get("numId", ""), may_link=False)
        return found


def _is_removed(paragraph: Element) -> bool:
    return any(paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{way}") is not None for way in ("del", "moveFrom"))


def own_runs(paragraph: Element) -> list[Element]:
    """Without those of a text box inside it."""
    runs = paragraph.iter(f"{paragraph.tag[:-1]}r")
    return [run for run in runs if next(run.iterancestors(paragraph.tag)) is paragraph]


def _set(run: Element, settings: Settings) -> None:
    is_unseen = any(_is_on(settings, name) for name in ("vanish", "strike", "dstrike"))
    if is_unseen or settings.get("font") == "Symbol":
        for part in run.iterchildren("{*}t"):
            part.text = "" if is_unseen else in_symbol_font(part.text or "")
    if "vertAlign" in settings and run.find("{*}t") is not None:
        space = run.tag[:-1]
        etree.strip_elements(run, "{*}rPr")
        run.insert(0, properties := etree.Element(f"{space}rPr"))
        etree.SubElement(properties, f"{space}vertAlign", {f"{space}val": settings["vertAlign"]})


def _levels(definition: Element, instance: Element) -> tuple[dict[int, Level], dict[int, int]]:
    """A list's levels, and the numbers at which it starts any of them again."""
    levels = {}
    for level in (*definition.iter("{*}lvl"), *instance.iter("{*}lvl")):
        settings = _settings(level)
        if (depth := whole_number(attribute(level, "ilvl"), 0)) <= DEEPEST_LEVEL:
            levels[depth] = Level(
                _FIRST_NUMERALS.get(settings.get("numFmt", ""), "1"),
                attribute(level.find("{*}lvlText")),
                whole_number(settings.get("start"), 1),
            )
    restarts = {
        whole_number(attribute(start.getparent(), "ilvl"), 0): whole_number(attribute(start), 1)
        for start in instance.iter("{*}startOverride")
    }
    return levels, restarts
