import pytest

from cadre.route.ranking import POOLED, rank
from cadre.route.signals.extract import extract
from cadre.route.task import read_task
from cadre.route.weights import shipped


def module(name, body="return value"):
    return f"def {name}(value):\n    {body}\n"


def ranked(project, text):
    with project.workspace() as workspace:
        return rank(workspace.view, text)


def paths(project, text):
    return [file.path for file in ranked(project, text).files]


@pytest.fixture
def shop(project):
    project.commit(
        {
            "shop/basket.py": "class Basket:\n    def total(self):\n        return round(sum(self.prices), 2)\n",
            "shop/invoice.py": "class Invoice:\n    def total(self):\n        return self.net + self.tax\n",
            "shop/stock.py": module("reserve", 'raise ValueError("not enough items left to reserve")'),
            "shop/notes.py": module("jot", '"""Reserve left items; enough is not the word."""'),
            "tests/test_basket.py": "from shop.basket import Basket\n\n\ndef test_total_is_rounded():\n    Basket()\n",
            "docs/basket.md": "# Basket\n\nThe basket total is rounded to cents.\n",
            "ruff.toml": "line-length = 99\n",
        }
    )
    return project


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("the basket total is rounded wrongly", "shop/basket.py"),
        ("tests for the basket total", "tests/test_basket.py"),
        ("which doc explains the basket total", "docs/basket.md"),
        ("what line length does ruff use", "ruff.toml"),
        ("reword the basket total in docs/basket.md", "docs/basket.md"),
        ("Invoice.total", "shop/invoice.py"),
        ("Basket::total", "shop/basket.py"),
        ("ValueError: not enough items left to reserve", "shop/stock.py"),
        ('It crashes\n  File "/srv/shop/notes.py", line 2, in jot\nKeyError', "shop/notes.py"),
    ],
)
def test_the_first_file(shop, text, first):
    assert paths(shop, text)[0] == first


def test_a_past_message_leads_to_a_file_without_the_word(shop):
    shop.commit({"shop/invoice.py": module("due")}, "Handle the leap day")
    (file,) = ranked(shop, "wrong on a leap day").files
    assert (file.path, file.reasons) == ("shop/invoice.py", ("changed by similar commits",))


def test_a_past_message_follows_a_file_that_moved(shop):
    shop.commit({"shop/dates.py": module("due")}, "Handle the leap day")
    (shop.root / "src").mkdir()
    shop.git("mv", "shop", "src/shop")
    shop.git("commit", "-m", "Move the package")
    assert paths(shop, "wrong on a leap day") == ["src/shop/dates.py"]


@pytest.mark.parametrize("citation", ["{commit}", "#41", "https://example.com/shop/pull/41"])
def test_a_cited_commit_leads_to_its_files(shop, citation):
    shop.commit({"shop/invoice.py": module("due")}, "Tidy (#41)")
    commit = shop.git("rev-parse", "HEAD").strip()
    shop.commit({"shop/stock.py": module("held")}, "Tidy (#412)")
    cited = [
        file.path
        for file in ranked(shop, f"regression since {citation.format(commit=commit)}").files
        if "changed by a commit that the task cites" in file.reasons
    ]
    assert cited == ["shop/invoice.py"]


def test_a_question_is_not_answered_with_a_test_beside_the_code(project):
    test = "mod tests {\n    fn detects_binary_files() {\n        detect(binary_file());\n    }\n}\n"
    project.commit(
        {"src/lib.rs": f"fn detect(bytes: &[u8]) -> bool {{\n    bytes.contains(&0)\n}}\n\n{test}"}
    )
    assert ranked(project, "how are binary files detected").passages[0].start == 1


def test_of_two_equal_files_the_one_being_edited_comes_first(project):
    project.commit({"a.py": module("refund"), "b.py": module("refund"), "c.py": module("other")})
    project.write({"b.py": module("refund") + "\n"})
    assert paths(project, "a refund is lost")[:2] == ["b.py", "a.py"]


def test_a_reason_names_only_what_the_file_holds(project):
    project.commit({"whole.py": "x = SECRET_FALLBACKS\n", "part.py": "fallbacks = []\n"})
    reasons = {file.path: file.reasons for file in ranked(project, "rotate SECRET_FALLBACKS").files}
    assert reasons == {"whole.py": ("has SECRET_FALLBACKS",), "part.py": ("has FALLBACKS",)}


def test_a_named_line_is_the_best_passage(project):
    project.commit({"long.py": "\n\n".join(module(f"step_{number}") for number in range(50))})
    best = ranked(project, "fix long.py:121").passages[0]
    assert best.start <= 121 <= best.end


def test_an_import_block_is_never_a_files_place(project):
    project.commit(
        {"app.py": "import refund\nfrom refund import refund_all\n\n\n" + module("run", "refund.go()")}
    )
    assert ranked(project, "refund is slow").files[0].best_lines[0] == 5


def test_every_signal_has_a_weight_and_every_weight_a_signal(shop):
    with shop.workspace() as workspace:
        signals = extract(read_task("basket"), workspace.view)
    assert {*signals.files, POOLED} == shipped().files_alone.keys()
    assert {*signals.files, POOLED, *signals.relations} == shipped().files.keys()
    assert signals.passages.keys() == shipped().passages.keys()


def test_empty_files_and_files_without_words_can_be_ranked(project):
    project.commit({"refund/__init__.py": "", "refund/marks.txt": "!!!\n", "refund/blank.py": "\n\n"})
    assert "refund/__init__.py" in paths(project, "refund")
    assert (
        project.ask("cf_query", query="refund/__init__.py").data["files"][0]["path"] == "refund/__init__.py"
    )
