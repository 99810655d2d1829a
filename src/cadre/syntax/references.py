"""What a file calls and extends, and where it does not parse. Capture does not pay for these."""

from cadre.base.model import Reference
from cadre.syntax import grammar


def references(path: str, text: str) -> tuple[Reference, ...]:
    """Calls and base types by their last name (`c` for `a.b.c()`), in file order."""
    language = grammar.parsable(path, text)
    if not language or not language.code:
        return ()
    source = grammar.encode(text)
    found = {
        (node.start_byte, relation): Reference(
            grammar.text_of(node, source), grammar.first_line(node), relation
        )
        for _, captures in grammar.matches(language, "references", grammar.syntax_tree(language, source))
        for relation in ("call", "extends")
        for node in captures.get(relation, ())
        if not node.is_missing
    }
    return tuple(found[key] for key in sorted(found))


def syntax_errors(path: str, text: str) -> tuple[int, ...]:
    """The lines at which the grammar loses its way. Some valid code, such as C macros, does that too."""
    language = grammar.parsable(path, text)
    if not language:
        return ()
    lines = set()
    for node in grammar.errors(grammar.syntax_tree(language, grammar.encode(text))):
        # What the grammar could still recognise at the start of an error is not the error.
        stray = (child for child in node.children if not child.child_count and not child.is_extra)
        if not any(child.has_error for child in node.children):
            lines.add(grammar.first_line(next(stray, node) if node.is_error else node))
    return tuple(sorted(lines))
