"""Finds the lines that equal a line which the change replaced, and judges whether the edit would fit there too."""

import re

from cadre.base.model import Kind
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.change import Change
from cadre.features.review.finding import Location
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.syntax.name_table import Form

WORD, TOKEN = re.compile(r"\w+"), re.compile(r"\w+|\S")
MARKUP = re.compile(r"\s*(<|class(Name)?=)")
# A plain string, a member, Ruby's symbol and the blank `_` may be spelled like a variable.
_NO_VARIABLE = lazy_pattern(r""""[^"{$]*"|'[^'{$]*'|(?<!\.)\.\w+|(?<=[( ]):\w+|\b_\b""")
_IMPORTED_MODULE = lazy_pattern(r"""["'].*["']|^from \S+ """)
_IMPORT_OF_ONE_PATH = lazy_pattern(r"(pub )?(use|import|using) [\w.:\\]+;")
_MOST_FILES = 300
_MOST_WORDS_SEARCHED = 12


def normalized(line: str) -> str:
    """The line without its indentation, and with single spaces."""
    return " ".join(line.split())


def is_substantial(line: str) -> bool:
    """Whether a line has more than a bracket or a keyword, so that an equal line may be more than chance."""
    return len(WORD.findall(line)) >= 2 and len(line) >= 8


def lines_equal_to(change: Change, text: str) -> list[Location]:
    """The lines of the repository that equal a normalized line. Empty if its words are too common to search for."""
    paths = change.holders(text)
    if len(paths) > _MOST_FILES:
        paths = paths.intersection(*map(change.holders, WORD.findall(text)[:_MOST_WORDS_SEARCHED]))
    if len(paths) > _MOST_FILES:
        return []
    longest = max(text.split(), key=len)
    return [
        Location(path, number)
        for path in sorted(filter(change.is_kept_current, paths))
        if longest in change.text(path)
        for number, line in enumerate(change.lines(path), 1)
        if longest in line and normalized(line) == text
    ]


def _is_local(change: Change, name: str, place: Location) -> bool:
    """Whether a name is a variable or a parameter of a function around a line."""
    names = change.graph.file(place.path).table
    tokens = names.on_lines(place.line, place.line)
    return any(
        row.form in (Form.LOCAL, Form.ALIAS) and 0 <= row.first < tokens.stop and tokens.start < row.end
        for row in names.declarations(name)
    )


def declares_a_function(change: Change, place: Location) -> bool:
    definitions = change.graph.file(place.path).definitions
    return any(own.line == place.line and own.kind in CALLABLE_KINDS for own in definitions)


def _import_edit_fits(old: str, new: str) -> bool:
    """Whether an edit of an import concerns other files. One that only adds or drops names serves its own file."""
    old_words, new_words = (set(WORD.findall(line)) - {"as"} for line in (old, new))
    module = _IMPORTED_MODULE.search(old)
    if module and module[0] not in new:
        return not old.startswith("}")  # The names above this line may come from either module.
    is_one_path = all(map(_IMPORT_OF_ONE_PATH.fullmatch, (old, new)))
    return is_one_path or not (old_words < new_words or new_words < old_words)


def edit_fits(
    change: Change, old: str, new: str, edited: Location, place: Location, is_a_copy: bool = False
) -> bool:
    """Whether replacing `old` by `new`, as was done at `edited`, would make sense at `place` too.

    An edit does not fit if it is about the variables of its own function, or needs a private name of its own file.
    """
    if change.graph.file(place.path).in_import(place.line):
        return _import_edit_fits(old, new)
    old_words, new_words = set(WORD.findall(old)), set(WORD.findall(new))
    old_variables, new_variables = (set(WORD.findall(_NO_VARIABLE.sub(" ", line))) for line in (old, new))
    edited_file = change.graph.file(edited.path)
    # The new words of a signature are parameters, which it declares itself.
    for word in () if declares_a_function(change, edited) else new_words - old_words:
        is_private = any(known.kind is Kind.FIELD or not known.exported for known in edited_file.named(word))
        if is_private and place.path not in change.holders(word):
            return False
        is_needed = word in new_variables and not re.search(rf"\|{word}\||\b{word}\)? =>|lambda {word}:", new)
        if is_needed and _is_local(change, word, edited) and not _is_local(change, word, place):
            return False
    # One variable can give way to another that the place has too.
    is_a_swap = any(_is_local(change, word, place) for word in new_variables - old_words)
    return (is_a_copy and is_a_swap) or not any(
        _is_local(change, word, place) for word in old_variables - new_words
    )
