"""Where a file does not parse."""

from cadre.syntax import grammar


def syntax_errors(path: str, text: str) -> tuple[int, ...]:
    """The lines at which the grammar finds an error. Some valid code, such as C macros, counts too."""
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
