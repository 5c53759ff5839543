"""Translatable text: a key and its values, turned into words by a catalogue."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

#: A table's language.
Language = Literal["en", "ja"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
_LIST_SEPARATOR = {"en": ", ", "ja": "、"}
_SEQUENCES = (list, tuple)
_ONLY_STRINGS = frozenset({str})


class Text:
    """A catalogue key, or a plain template, with the values for its placeholders.

    A value may be another Text, or a list, which is joined with the language's comma.
    What a user typed is always a value, never the key.
    """

    __slots__ = ("key", "values")

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __repr__(self) -> str:
        return f"Text({self.key!r}, **{self.values!r})"


class _Count(int):
    """Lets a template say `{n:square|squares}` for "1 square" and "2 squares"."""

    def __format__(self, spec: str) -> str:
        one, bar, many = spec.partition("|")
        return f"{int(self)} {one if self == 1 else many}" if bar else format(int(self), spec)


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_templates(folder: Path, language: Language) -> dict[str, str]:
    """The templates in a folder's `en.toml` or `ja.toml`, by dotted key."""
    path = folder / f"{language}.toml"
    return dict(_flatten(tomllib.loads(path.read_text("utf-8-sig")))) if path.exists() else {}


class Catalogue:
    """Templates from several folders. An earlier folder wins, and English fills any gap.

    `[term]` renames a word in every template, for a game that calls its GM something else.
    """

    def __init__(self, *folders: Path) -> None:
        self.folders = folders
        self._own: dict[Language, dict[str, str]] = {}
        self._filled: dict[Language, dict[str, str]] = {}

    def templates(self, language: Language) -> dict[str, str]:
        if language not in self._own:
            merged: dict[str, str] = {}
            for folder in reversed(self.folders):
                merged |= read_templates(folder, language)
            for term, word in [item for item in merged.items() if item[0].startswith("term.")]:
                merged = {key: template.replace(term.removeprefix("term."), word) for key, template in merged.items()}
            self._own[language] = merged
        return self._own[language]

    def _with_gaps_filled(self, language: Language) -> dict[str, str]:
        self._filled[language] = self.templates("en") | self.templates(language)
        return self._filled[language]

    def find(self, key: str, language: Language) -> str | None:
        return (self._filled.get(language) or self._with_gaps_filled(language)).get(key)

    def render(self, text: Text, language: Language) -> str:
        template = (self._filled.get(language) or self._with_gaps_filled(language)).get(text.key, text.key)
        if not text.values:
            return template
        values = text.values.copy()
        for name, value in text.values.items():
            if type(value) is str:
                continue
            if type(value) is int:
                values[name] = _Count(value) if "|" in template else value
            elif isinstance(value, Text):
                values[name] = self.render(value, language)
            elif isinstance(value, _SEQUENCES):
                values[name] = self._list(value, language)
        return template.format_map(values)

    def _list(self, items: Sequence[Any], language: Language) -> str:
        if not _ONLY_STRINGS.issuperset(map(type, items)):
            words = []
            for item in items:
                if isinstance(item, Text):
                    words.append(self.render(item, language))
                else:
                    words.append(self._list(item, language) if isinstance(item, _SEQUENCES) else str(item))
            items = words
        return _LIST_SEPARATOR[language].join(items)


_CORE = Path(__file__).parent
CORE_FOLDERS = tuple(sorted({path.parent for path in _CORE.glob("**/locales/en.toml")}))
CORE_CATALOGUE = Catalogue(*CORE_FOLDERS)
