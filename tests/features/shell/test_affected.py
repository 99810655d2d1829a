import pytest

from cadre.graph.testing.suite import subject

SHOP = {
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "shop/__init__.py": "",
    "shop/money.py": "def round_cents(x):\n    return round(x, 2)\n\n\ndef symbol():\n    return '$'\n",
    "shop/cart.py": "from shop.money import round_cents\n\n\ndef total(xs):\n    return round_cents(sum(xs))\n",
    "shop/mail.py": "def send():\n    return 1\n",
    "tests/test_money.py": "from shop.money import *\n\n\ndef test_rounds():\n    assert round_cents(1.239) == 1.24\n",
    "tests/test_checkout.py": "from shop.cart import total\n\n\ndef test_adds():\n    assert total([1, 2]) == 3\n",
    "tests/test_mail.py": "from shop.mail import send\n\n\ndef test_sends():\n    assert send()\n",
    "README.md": "# Shop\n",
}
BROKEN = {"shop/money.py": SHOP["shop/money.py"].replace("x, 2", "x, 1")}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def listed(project, **arguments):
    return [test["path"] for test in project.ask("smart_test", **arguments).data["tests"]]


def test_ranks_direct_before_indirect_with_reasons(shop):
    shop.write(BROKEN)
    assert shop.ask("smart_test", action="affected").text.splitlines() == [
        "2 of 3 test files for the uncommitted changes, likeliest first:",
        "tests/test_money.py: names round_cents; named after money.py; imports money.py. See test_rounds:4",
        "tests/test_checkout.py: reaches money.py through cart.py",
    ]


def test_takes_a_ref_a_switch_or_files(shop):
    assert "There are no uncommitted changes" in shop.ask("smart_test", diff=True).text
    shop.commit(BROKEN)
    assert listed(shop, diff="HEAD~1") == ["tests/test_money.py", "tests/test_checkout.py"]
    assert listed(shop, diff="true", files=["shop/mail.py"]) == ["tests/test_mail.py"]
    assert "Near matches: shop/mail.py" in shop.call("smart_test", files=["shop/mial.py"]).text
    assert "outside the repository" in shop.call("smart_test", files=["../x.py"]).text


def test_a_deleted_module_affects_the_tests_that_imported_it(shop):
    shop.write({"shop/mail.py": None})
    assert listed(shop) == ["tests/test_mail.py"]


@pytest.mark.parametrize("path", ["pyproject.toml", "tests/conftest.py", "shop/templates/page.html"])
def test_says_when_it_cannot_know(shop, path):
    shop.write({path: "x = 1\n"})
    outcome = shop.ask("smart_test")
    assert outcome.data["unknown"] == [path]
    assert f"Cannot know which tests {path} affects" in outcome.text


def test_a_doc_affects_nothing(shop):
    shop.write({"README.md": "# Shop of money\n"})
    outcome = shop.ask("smart_test")
    assert (outcome.data["tests"], outcome.data["unknown"]) == ([], [])


def test_history_finds_a_test_that_imports_nothing(shop):
    for step in range(2):
        shop.commit(
            {"shop/mail.py": f"LIMIT = {step}\n", "tests/test_cli.py": f"def test_it(): assert {step}\n"}
        )
    shop.write({"shop/mail.py": "LIMIT = 9\n"})
    assert "tests/test_cli.py: changed with mail.py in 2 commits" in shop.ask("smart_test").text


def test_packages_and_inline_tests_need_no_import(project):
    project.commit(
        {
            "go.mod": "module m\n",
            "a/sum.go": "package a\nfunc Sum() int { return 1 }\n",
            "a/other_test.go": "package a\nfunc TestOther() {}\n",
            "b/b_test.go": "package b\nfunc TestB() {}\n",
            "src/main/java/p/Box.java": "package p;\nclass Box {}\n",
            "src/test/java/p/LidTest.java": "package p;\nclass LidTest {}\n",
            "src/test/java/q/CupTest.java": "package q;\nclass CupTest {}\n",
            "src/parse.rs": "fn parse() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {}\n}\n",
        }
    )
    assert listed(project, files=["a/sum.go"]) == ["a/other_test.go"]
    assert listed(project, files=["src/main"]) == ["src/test/java/p/LidTest.java"]
    assert listed(project, files=["src/parse.rs"]) == ["src/parse.rs"]


def test_unlikely_tests_are_counted_and_can_be_had(shop):
    shop.commit({f"tests/test_far{n}.py": "import shop.cart\n" for n in range(40)})
    shop.write(BROKEN)
    outcome = shop.ask("smart_test")
    assert len(outcome.data["tests"]) + outcome.data["distant"] == 42
    assert f"[{outcome.data['distant']} more can reach the change" in outcome.text
    assert len(listed(shop, all=True)) == 42
    assert shop.ask("smart_test", maxTokens=100).tokens <= 100


def test_runs_the_affected_tests_and_remembers_a_failure(shop):
    assert "No failed test run" in shop.ask("smart_test", action="last_failure").text
    assert "Nothing was run" in shop.ask("smart_test", action="run").text
    shop.write(BROKEN)
    outcome = shop.ask("smart_test", action="run")
    assert outcome.exit_code == 1
    assert "1 failed, 1 passed" in outcome.text
    assert "test_mail" not in outcome.text
    later = shop.cf("test", "last_failure")
    assert "test_rounds" in later.stdout
    assert "1.24" in later.stdout


def test_running_obeys_the_switch(shop, monkeypatch):
    monkeypatch.setenv("CF_SHELL_DISABLED", "1")
    outcome = shop.ask("smart_test", action="run", files=["tests/test_mail.py"])
    assert (outcome.exit_code, outcome.data["blocked"]) == (126, True)


@pytest.mark.parametrize(
    ("source", "test"),
    [
        ("src/json/__init__.py", "tests/test_json.py"),
        ("shop/orders.py", "tests/orders/tests.py"),
        ("src/etag/index.ts", "src/etag/index.test.ts"),
        ("main/JsonReader.java", "test/JsonReaderTest.java"),
        ("lib/user.rb", "spec/user_spec.rb"),
    ],
)
def test_a_test_shares_its_subject_with_its_source(source, test):
    assert subject(source) == subject(test)


def test_a_changed_test_affects_only_itself_and_the_tests_that_import_it(shop):
    shop.commit({"tests/test_more.py": "from tests.test_money import test_rounds\n"})
    for n in range(3):
        shop.commit({path: f"{SHOP[path]}# {n}\n" for path in ("tests/test_money.py", "tests/test_mail.py")})
    shop.write({"tests/test_money.py": SHOP["tests/test_money.py"] + "    assert symbol()\n"})
    assert listed(shop) == ["tests/test_money.py", "tests/test_more.py"]


def test_a_file_that_cannot_load_does_not_keep_the_others_from_running(shop):
    shop.commit({"tests/test_checkout.py": "import not_installed\n" + SHOP["tests/test_checkout.py"]})
    shop.write(BROKEN)
    outcome = shop.ask("smart_test", action="run")
    assert outcome.exit_code == 1
    assert "1 failed, 1 error" in outcome.text
    assert "not_installed" in outcome.text


def test_a_small_word_in_a_comment_does_not_name_a_method(project):
    project.commit(
        {
            "money.py": "class Money:\n    def of(self):\n        return 1\n",
            "tests/test_price.py": "def test_it(price):\n    assert price.of()\n",
            "tests/test_mail.py": "def test_it():\n    pass  # One of many.\n",
        }
    )
    project.write({"money.py": "class Money:\n    def of(self):\n        return 2\n"})
    assert listed(project) == ["tests/test_price.py"]
