"""Differences between two texts. difflib takes quadratic time on files with many equal lines; git's own does not."""


def hunks(old: str, new: str, context: int = 3) -> str:
    """A unified diff without file headers; empty if the texts are equal."""
    import pygit2

    as_text = pygit2.enums.DiffOption.FORCE_TEXT
    text = (
        pygit2.Patch.create_from(old.encode(), new.encode(), flag=as_text, context_lines=context).text or ""
    )
    return text[text.index("\n@@") + 1 :].removesuffix("\n") if "\n@@" in text else ""
