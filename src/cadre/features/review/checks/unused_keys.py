"""Left unused: the change took away the last request for a translation, and its key stays in the English catalog."""

import re
from collections.abc import Iterator

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.patterns import lazy_pattern
from cadre.features.review.catalogs import catalog_entry, is_catalog, keys_now, requested_keys
from cadre.features.review.change import Change
from cadre.features.review.finding import LEFT_UNUSED, Finding, Location, same_goes_for
from cadre.features.review.outside_users import may_be_named_in_an_unread_file

# Rails and Laravel look these keys up themselves.
_READ_BY_A_FRAMEWORK = lazy_pattern(
    r"(active(record|model)|attributes|auth|devise|errors|helpers|pagination|passwords|simple_form|validation)\."
    r"|.*mailer\..*\.subject$"
)
_GOES_ON_WITH_A_VARIABLE = r"""(?:[$#]?\{|[$%]\w|["'`] *[+.~])"""


def _stands_in_a_file(change: Change, words: str, *patterns: str) -> bool:
    """Whether a file that has these words, and is no catalog, matches all of the patterns."""
    texts = (change.text(path) for path in change.holders(words) if not is_catalog(path))
    return any(all(re.search(pattern, text) for pattern in patterns) for text in texts)


def _may_be_requested(change: Change, key: str) -> bool:
    """Whether some text has the key, has its start before a variable, or has its two halves apart."""
    if _stands_in_a_file(change, key, rf"(?<![\w-]){re.escape(key)}(?![\w-])"):
        return True
    for joint in re.finditer(r"[._-]|(?<=[a-z])(?=[A-Z])", key):
        start, end = key[: joint.start()], key[joint.end() :]
        beginning = rf"""["'`:.]{re.escape(key[: joint.end()])}{_GOES_ON_WITH_A_VARIABLE}"""
        if _stands_in_a_file(change, start, beginning):
            return True
        # i18next adds the value of `context` to a key.
        if joint[0] == "_" and _stands_in_a_file(
            change, start, rf"""["'`]{re.escape(start)}["'`].*context"""
        ):
            return True
        # A file may open a scope, as Rails does for a view, and then give only the rest of the key.
        rest = rf"""["'`:]\.?{re.escape(end)}(?![\w.-])"""
        scope = rf"""["'`:]{re.escape(start)}(?![\w.-])|["']\.{re.escape(end)}["']|scope:"""
        if joint[0] == "." and _stands_in_a_file(change, end, rest, scope):
            return True
    return may_be_named_in_an_unread_file(change, [key])


def _unused_entry(change: Change, key: str) -> Location | None:
    """The English entry of a key that was requested in full, if nothing can request it any more."""
    entry = catalog_entry(change, key, only_english=True)
    if not entry or change.is_added(entry) or keys_now(change, entry.path).get(key) != entry.line:
        return None
    # One translation can include another by its key.
    is_included = re.search(rf"(@(\.\w+)?:|\$t\(){re.escape(key)}\b", change.text(entry.path))
    return None if is_included or _READ_BY_A_FRAMEWORK.match(key) or _may_be_requested(change, key) else entry


def unused_keys(change: Change) -> Iterator[Finding]:
    settled = {key for file in change.files for key, _ in requested_keys(file.new, file.added)}
    for file in (file for file in change.files if file.role is Role.SOURCE):
        dropped = dict.fromkeys(
            key for key, _ in requested_keys(file.old, file.removed) if key not in settled
        )
        settled.update(dropped)
        if entries := {key: entry for key in dropped if (entry := _unused_entry(change, key))}:
            first, *others = entries
            message = (
                f"Nothing asks for the key `{first}` any more. Its last use was in {shown(file.old.path)}."
            )
            yield Finding(
                LEFT_UNUSED, message + same_goes_for(others), list(entries.values()), cause=file.path
            )
