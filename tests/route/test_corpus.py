import random

import pytest

from cadre.base.text.terms import terms
from cadre.route.corpus import Corpus

PIECES = (
    "def cart_total(a_b):",
    "    return price",
    "",
    "class Shop:",
    "    def sum(self): pass",
    "# é",
    "x = 1",
)


@pytest.mark.parametrize("seed", range(3))
def test_each_slot_holds_the_terms_of_its_path_name_or_lines(project, seed):
    chance = random.Random(seed)
    files = {
        f"shop/file{number}.py": "\n".join(chance.choices(PIECES, k=length)) + chance.choice(("", "\n"))
        for number, length in enumerate((0, 1, 2, 9, 40, 150))
    }
    project.commit(files)
    with project.workspace() as workspace:
        documents = workspace.view.documents(files)
        corpus = Corpus([documents[path] for path in files])
        names = [definition.name for path in files for definition in workspace.view.definitions(path)]
    lines = [text.split("\n") for text in files.values()]
    passages = [
        " ".join(lines[file][start - 1 : end])
        for file, start, end in zip(corpus.passage_file, corpus.start, corpus.end, strict=True)
    ]
    spelled = list(corpus.ids)
    for slot, text in enumerate([*files, *names, *passages]):
        assert [spelled[term] for term in corpus.term[corpus.slot == slot]] == terms(text)
