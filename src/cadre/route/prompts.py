"""Derives a prompt's kind, a headline and hashed keywords. The prompt itself is never stored."""

import re
import zlib
from collections import Counter

from cadre.base.model import Role
from cadre.base.secrets.values import MASK
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import STOP_TERMS, WHOLE_MARK, terms
from cadre.store.view import View

_HEADLINE_WORDS = 12
_MOST_KEYWORDS = 60
_SMALL_TALK = frozenset(
    terms(
        "hi hello hey thanks thx ok okay alright yes yeah yep nope sure great good nice cool morning bye lgtm looks"
    )
)
_CONTINUATION_WORDS = frozenset(
    terms(
        "continue resume proceed carry keep go going ahead next step pick left off back finish last previous "
        "yesterday earlier today thing stuff rest bit part remaining done"
    )
)
_SOME_SUBJECTS, _MANY_SUBJECTS = 3, 8
_REFERS_TO_CONVERSATION = lazy_pattern(r"(?i)\b(?:i|me|my|we|us|our|you|that|those|again|still)\b")
_WRITTEN_AS_CODE = lazy_pattern(r"`|[a-z][A-Z]|\w_\w|\w[./]\w")
_CHANGE_VERBS = frozenset(
    terms("add change create fix implement improve make refactor remove review support update write")
)
# Any task may contain these words, so they do not distinguish one task from another.
_GENERIC_WORDS = _CHANGE_VERBS | frozenset(
    terms("bug code error feature file get help issue let look need new problem task test try use want work")
)
_CHORE = lazy_pattern(
    r"\b(typos?|spelling|whitespace|indentation|rename (the |this |a )?(local )?variable|"
    r"(add|remove|delete) (a|the|this) (comment|blank line)|bump (the )?version)\b",
    re.IGNORECASE,
)
_POLITE_OPENING = lazy_pattern(
    r"(?:(?:hi|hello|hey|ok|okay|now|next|so|please|(?:can|could|would|will) you|help me(?: to)?|let'?s|"
    r"(?:i|we)(?: need| want| would like|'d like)(?: you)? to)\b[\s,.!:]*)*",
    re.IGNORECASE,
)
_SENTENCE_END = lazy_pattern(r"[.!?](?:\s|$)|[。！？\n]")
# Most paths of a project share their folders and extensions, so only a file's own name counts.
_FOLDER_OR_EXTENSION = lazy_pattern(r"(?<![\w-])[\w-]+/(?=[\w/-]{1,200}\.\w)|(?<=\w)\.[a-z]{1,4}\b")
_FILLER = frozenset(("a", "an", "the", "please"))


def _words(text: str) -> list[str]:
    distinct = dict.fromkeys(terms(text.replace(MASK, " ")))
    return [term for term in distinct if term not in STOP_TERMS and term not in _SMALL_TALK]


def _subjects(text: str) -> list[str]:
    return [word for word in _words(text) if word not in _GENERIC_WORDS and word not in _CONTINUATION_WORDS]


def asks_to_continue(prompt: str) -> bool:
    """Return whether the prompt says something like "go on" and names no subject."""
    says_go_on = not _CONTINUATION_WORDS.isdisjoint(_words(prompt)) or "where were we" in prompt.lower()
    return says_go_on and not _subjects(prompt)


def has_a_subject(prompt: str, view: View) -> bool:
    """Return whether the prompt names some work, rather than pointing vaguely at the work in hand.

    It does if it asks for a change, has a name written as code, has two words that occur in the names of one file, or
    has enough subject words. A prompt that refers to the conversation needs more subject words.
    """
    subjects = [word for word in _subjects(prompt) if not word.endswith(WHOLE_MARK)]
    enough = _MANY_SUBJECTS if _REFERS_TO_CONVERSATION.search(prompt) else _SOME_SUBJECTS
    if len(subjects) >= enough or (subjects and not _CHANGE_VERBS.isdisjoint(_words(prompt))):
        return True
    words_per_file = Counter(path for word in subjects for path in view.holders(word, in_names=True))
    most = max(
        (words for path, words in words_per_file.items() if view.files[path].role is Role.SOURCE), default=0
    )
    return bool(_WRITTEN_AS_CODE.search(prompt)) or most >= max(2, len(subjects) * 0.6)


def is_trivial(prompt: str) -> bool:
    """Return whether the prompt is small talk, one word or a one-line chore, which nobody would want to resume."""
    return len(_words(prompt)) < 2 or (len(prompt.split()) <= _HEADLINE_WORDS and bool(_CHORE.search(prompt)))


def headline(prompt: str) -> str:
    """Return a few words of the prompt's first sentence, which stand for the goal until one is stated."""
    start = _POLITE_OPENING.sub("", prompt.lstrip("#>*- \t\r\n")[:2000], count=1)
    words = [word for word in _SENTENCE_END.split(start, 1)[0].split() if word.lower() not in _FILLER]
    return one_line(" ".join(words[:_HEADLINE_WORDS]) + ("…" if len(words) > _HEADLINE_WORDS else ""), 100)


def topic(text: str) -> frozenset[str]:
    """Hash the first keywords of a text. That is enough to compare two texts without keeping their words or order."""
    text = _FOLDER_OR_EXTENSION.sub(" ", text)
    subjects = [word for word in _subjects(text) if not word.endswith(WHOLE_MARK)]
    return frozenset(f"{zlib.crc32(word.encode()):08x}" for word in subjects[:_MOST_KEYWORDS])
