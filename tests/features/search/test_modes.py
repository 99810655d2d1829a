import pytest

from cadre.features.search import texts

MODES = ("needle", "balanced", "semantic", "symbol", "glob", "tree")
BILLING = '''\
class Ledger:
    def send_invoice(self, customer):
        """Mail the bill to a customer."""
        return deliver(customer)

    def send_invoices(self, customers):
        return [self.send_invoice(each) for each in customers]
'''


@pytest.fixture
def shop(project):
    project.commit(
        {
            "src/api.py": "from billing import Ledger\n\n\ndef checkout():\n    Ledger().send_invoice(1)\n",
            "src/billing.py": BILLING,
            "src/web/loud.ts": "export const SEND_INVOICE = 1\n",
            "tests/test_billing.py": "def test_mail(customer):\n    bill = send_invoice(customer)\n",
            "docs/guide.md": "# Guide\n\n## Billing\n\nCall send_invoice to bill a customer.\n",
            "docs/adr/0001-queue.md": "# 1. Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nQueue each bill.\n",
            "settings.toml": 'hook = "send_invoice"\n',
        }
    )
    return project


def files(project, query, **arguments):
    return [file["path"] for file in project.ask("smart_search", query=query, **arguments).data["files"]]


def test_balanced_puts_definitions_before_uses_and_exact_matches_first(shop):
    outcome = shop.ask("smart_search", query="send_invoice", maxFiles=9)
    assert outcome.text.startswith(
        "8 matching lines in 6 files.\n"
        "src/billing.py\n"
        " in Ledger\n"
        " 2: def send_invoice(self, customer):\n"
        " 6: def send_invoices(self, customers):\n"
        "  7: return [self.send_invoice(each) for each in customers]\n"
        "src/api.py\n"
        " in checkout\n"
        " 5: Ledger().send_invoice(1)\n"
    )
    assert "docs/guide.md\n in Billing\n" in outcome.text
    first, *_, last = outcome.data["files"]
    assert first["reasons"] == ["defines send_invoice", "exact match"]
    assert last["path"] == "src/web/loud.ts" and "match in another case" in last["reasons"]
    assert outcome.data["results"][0]["symbol"] == "Ledger.send_invoice"


@pytest.mark.parametrize("mode", ["balanced", "semantic"])
def test_intent_chooses_what_comes_first(shop, mode):
    wanted = {"tests": "tests/test_billing.py", "docs": "docs/guide.md", "config": "settings.toml"}
    for intent, path in (wanted | {"implementation": "src/billing.py"}).items():
        assert files(shop, "send_invoice", mode=mode, intent=intent)[0] == path


def test_the_definition_in_the_most_imported_file_leads(shop):
    shop.write({"src/ancient.py": "def send_invoice():\n" + "    send_invoice()\n" * 9})
    for mode in ("needle", "symbol"):
        assert files(shop, "send_invoice", mode=mode)[:2] == ["src/billing.py", "src/ancient.py"]


def test_a_deeply_nested_definition_comes_later(shop):
    nested = "def build():\n    class Local:\n        def send_invoice(self): ...\n"
    shop.write({"src/factory.py": nested, "src/one.py": "import factory\n", "src/two.py": "import factory\n"})
    for mode in ("needle", "symbol"):
        assert files(shop, "send_invoice", mode=mode)[:2] == ["src/billing.py", "src/factory.py"]


def test_each_line_stands_under_its_own_definition(project):
    project.commit(
        {"a.py": "class A:\n    def f(x):\n        x\n    def g(x): ...\n    def h():\n        x\nx\n"}
    )
    assert project.ask("smart_search", query="x", mode="needle").text.split("\n")[2:] == [
        " in A",
        " 2: def f(x):",
        "  3: x",
        " 4: def g(x): ...",
        " in A.h",
        " 6: x",
        "7: x",
    ]


def test_debugging_puts_uncommitted_uses_first(shop):
    shop.write({"src/zeta.py": "send_invoice(2)\n"})
    assert files(shop, "send_invoice")[1] == "src/api.py"
    assert files(shop, "send_invoice", intent="debug")[1] == "src/zeta.py"


@pytest.mark.parametrize("mode", ["balanced", "semantic"])
def test_kinds_and_cwd_also_hold_for_words_apart(shop, mode):
    assert files(shop, "each bill customer", mode=mode, kinds=["adr"]) == ["docs/adr/0001-queue.md"]
    assert files(shop, "customer bill", mode=mode, cwd="tests") == ["tests/test_billing.py"]
    assert files(shop, "customer bill", mode=mode, kinds=["method"]) == ["src/billing.py"]
    assert files(shop, "checkout", kinds=["adr"]) == []


def test_kinds_and_depth_narrow_exact_matches(shop):
    assert files(shop, "send_invoice", mode="needle", kinds=["docs", "config"]) == [
        "settings.toml",
        "docs/guide.md",
    ]
    assert files(shop, "send_invoice", cwd="src", depth=1) == ["src/billing.py", "src/api.py"]


def test_a_name_is_found_qualified_or_in_another_style(shop):
    for query in ("Ledger.send_invoice", "Ledger::send_invoice", "sendInvoice"):
        assert files(shop, query)[0] == "src/billing.py"


def test_a_search_that_was_too_broad_quotes_less(project, monkeypatch):
    monkeypatch.setenv("CF_GLOBAL_MEMORY", "1")
    project.commit({f"pkg{number % 4}/m{number}.py": "print(value)\n" * 6 for number in range(60)})
    first, second = (project.ask("smart_search", query="value") for _ in range(2))
    assert "[55 more files (" in first.text and "narrow with cwd" in first.text
    assert "too broad before" in second.text and second.tokens < first.tokens


def test_no_match_comes_with_a_next_step(shop):
    steps = {
        ("balanced", "Ledgr"): "Near names: Ledger (src/billing.py:1)",
        ("symbol", "chekout"): "Near names: checkout",
        ("needle", "LEDGER"): "mode=balanced",
        ("needle", "a|b"): "mode=regex",
        ("regex", "LEDG.R"): "(?i)",
        ("glob", "*.rs"): "mode=tree",
        ("semantic", "zzqx"): "mode=needle",
    }
    for (mode, query), step in steps.items():
        outcome = shop.ask("smart_search", query=query, mode=mode)
        assert outcome.text.startswith("No match") and step in outcome.text
        assert outcome.data["results"] == []


def test_any_text_is_a_query(shop):
    queries = [
        "ABC-123",
        "os.path.join",
        "std::vector",
        "C++",
        '"open',
        "don't",
        "NOT",
        "*",
        "a/b?",
        "[",
        "\0",
    ]
    for mode in MODES:
        for query in queries:
            outcome = shop.ask("smart_search", query=query, mode=mode)
            assert outcome.data["results"] or outcome.text.startswith("No match"), (mode, query)


@pytest.mark.parametrize("mode", ["balanced", "semantic"])
def test_japanese(shop, mode):
    shop.write({"src/決済/請求.js": "// 請求書を発行するissueInvoice関数\nrun()\n"})
    for query in ("請求", "issueInvoice", "請求書はどこで発行されますか"):
        assert files(shop, query, mode=mode)[0] == "src/決済/請求.js"


def test_bad_arguments_name_their_cause(shop):
    causes = {
        "is empty": {"query": " "},
        "at most 2,000": {"query": "a" * 2_001},
        "maxFiles must be": {"query": "a", "maxFiles": 0},
        "no kind 'widget'": {"query": "a", "kinds": ["widget"]},
        "Near matches: src/web": {"query": "a", "cwd": "web"},
    }
    for cause, arguments in causes.items():
        outcome = shop.call("smart_search", **arguments)
        assert outcome.error and cause in outcome.text


def test_symbol_lists_definitions_only(shop):
    results = shop.ask("smart_search", query="send_invoice", mode="symbol").data["results"]
    assert [each["symbol"] for each in results] == [
        "Ledger.send_invoice",
        "Ledger.send_invoices",
        "SEND_INVOICE",
    ]
    assert files(shop, "check*t", mode="symbol") == ["src/api.py"]


def test_glob(shop):
    shop.write({"src/web/new.tsx": "", "src/api.py": None})
    assert files(shop, "src/**/*.{ts,tsx}", mode="glob") == ["src/web/loud.ts", "src/web/new.tsx"]
    assert files(shop, "src/*.*", mode="glob") == ["src/billing.py"]
    assert files(shop, "*.py", mode="glob") == ["src/billing.py", "tests/test_billing.py"]
    assert files(shop, "web/*.ts", mode="glob", cwd="src") == ["src/web/loud.ts"]


def test_tree(shop):
    top = shop.ask("smart_search", mode="tree", depth=1).text.split("\n")
    assert top[1:] == ["settings.toml", "docs/ (2)", "src/ (3)", "tests/ (1)"]
    assert "6 not named here" in top[0]
    inside = shop.ask("smart_search", query="src", mode="tree").text
    assert inside == "src/ (3 files)\napi.py, billing.py\nweb/ (1)\n loud.ts"


def test_every_mode_keeps_to_the_least_budget(shop):
    shop.write({f"pkg{number}/bill_{number}.py": f"def bill_{number}(): ...\n" for number in range(40)})
    for mode in MODES:
        outcome = shop.ask("smart_search", query="bill", mode=mode, maxFiles=40, maxTokens=100)
        assert outcome.tokens <= 100 and "raise max" in outcome.text, mode


def test_the_command(shop):
    first = shop.cf_json("search", "def send_", "--mode", "needle", "--kind", "method")["results"][0]
    assert (first["path"], first["line"]) == ("src/billing.py", 2)


def test_warming_loads_the_most_read_files_first(shop, monkeypatch):
    monkeypatch.setattr(texts, "_memory", texts._Memory())
    monkeypatch.setattr(texts, "MOST_KEPT_BYTES", len(BILLING))
    for path in ("src/billing.py", "src/api.py", "src/billing.py"):
        shop.ask("smart_read", filePath=path)
    warmed = shop.ask("warm_cache").data["warmed"]
    assert warmed["most_read"] == ["src/billing.py", "src/api.py"]
    assert (warmed["files"], warmed["bytes"]) == (1, len(BILLING))
    assert len(files(shop, "send_invoice", mode="needle")) == 5


@pytest.mark.anyio
async def test_through_a_real_client(shop):
    async with shop.client() as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.content[0].text

        built = await call("build_index", incremental=False, warmCache=True)
        assert "7 files indexed" in built and "Loaded the vocabulary and 7 files" in built
        shop.write({"src/api.py": "def refund(): ...\n"})
        assert "src/api.py [changed]\n1: def refund" in await call("smart_search", query="refund")
        assert "def refund(): ..." in await call("smart_read", symbol="refund")


def test_semantic_finds_code_by_other_words(project):
    project.commit(
        {
            "a.py": "def remove_directory(path):\n    shutil.rmtree(path)\n",
            "b.py": "def resize_image(image, width):\n    return image.scale(width)\n",
            "c.py": "def verify_password(user, password):\n    return user.hash == digest(password)\n",
        }
    )
    project.write({"d.py": "def send_email(recipient):\n    smtp.deliver(recipient)\n"})
    questions = {
        "erase a folder": "a.py",
        "shrink a picture": "b.py",
        "check login credentials": "c.py",
        "mail a message": "d.py",
    }
    for question, path in questions.items():
        assert files(project, question) == []
        assert files(project, question, semantic=True)[0] == path
    first = project.ask("smart_search", query="erase a folder", mode="semantic").data["files"][0]
    assert "directori* is near folder" in first["reasons"]


@pytest.mark.parametrize("mode", ["needle", "balanced"])
def test_files_beside_the_intent_give_two_lines_and_the_numbers_of_the_rest(project, mode):
    project.commit({"app.py": "use(c.errors)\n" * 4, "tests/test_app.py": "assert c.errors\n" * 6})
    asked = {"query": "c.errors", "mode": mode}
    text = project.ask("smart_search", intent="implementation", **asked).text
    assert (text.count("use(c"), text.count("assert c")) == (4, 2)
    assert "10 matching lines" in text
    assert "[also 3,4,5,6]" in text
    assert project.ask("smart_search", **asked).text.count("assert c") == 6
