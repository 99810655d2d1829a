import json
import os
import time

import psutil
import pytest

from cadre.features.navigate import servers
from cadre.features.navigate.lsp import sandbox
from support import needs, node_package

SHOP = {
    "tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es5"], "allowJs": true, "noEmit": true}}',
    "prices.ts": "export function total(items: number[]): number {\n  return items.length\n}\n",
    "index.ts": "export { total } from './prices'\n",
    "cart.ts": """\
import { total as addUp } from './index'

export interface Payable {
  pay(): number
}

export class Cart implements Payable {
  pay() {
    return addUp([1])
  }
}

export class Bill {
  pay() {
    return 'total'
  }
}
""",
    "web.ts": """\
import { total } from './prices'
import { Bill, Cart } from './cart'

export function checkout(order: any) {
  new Cart().pay()
  new Bill().pay()
  order.pay()
  return { face: '😀', total, sum: total([2]) }
}

export const shadow = (total: number) => total + 1
""",
    "old.js": "import { total } from './prices'\ntotal([3])\n",
}


@pytest.fixture
def native(monkeypatch):
    monkeypatch.setenv("CF_TYPESCRIPT_SERVER", str(node_package("typescript7") / "bin" / "tsc"))


@pytest.fixture
def wrapper(monkeypatch):
    folder = node_package("typescript-language-server").parent / ".bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def no_server(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "node"):
        (tmp_path / "bin" / program).symlink_to(needs(program))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.mark.parametrize("server", ["native", "wrapper"])
def test_navigation_and_rename_are_exact_with_either_server(project, places, code, edits, request, server):
    request.getfixturevalue(server)
    project.commit(SHOP | {"web.ts": "\ufeff" + SHOP["web.ts"].replace("\n", "\r\n")})
    assert places("callers", "total") == ["cart.ts:9", "old.js:2", "web.ts:8"]
    assert places("callers", "Cart.pay") == ["web.ts:5", "web.ts:7?"]
    assert places("callees", "Cart.pay") == ["prices.ts:1"]
    assert places("implementations", "Payable") == ["cart.ts:7"]
    assert places("implementations", "Payable.pay") == ["cart.ts:8"]
    assert places("definition", "addUp", filePath="cart.ts") == ["prices.ts:1"]
    assert "web.ts:11" not in places("references", "total")

    done = code("rename", "total", newName="sumOf", dryRun=False)
    assert done.data["exact"]
    assert "0 new errors" in done.text
    web = (
        SHOP["web.ts"]
        .replace("{ total }", "{ sumOf }")
        .replace("total, sum: total", "total: sumOf, sum: sumOf")
    )
    assert (project.root / "web.ts").read_bytes().decode() == "\ufeff" + web.replace("\n", "\r\n")
    assert (project.root / "index.ts").read_text() == "export { sumOf } from './prices'\n"
    assert (project.root / "cart.ts").read_text() == SHOP["cart.ts"].replace("total as", "sumOf as")

    project.write({"prices.ts": "export function sumOf(items: string): number {\n  return 1\n}\n"})
    found = code("diagnostics", filePath="cart.ts").data["results"]
    assert [(each["line"], each["text"][:13]) for each in found] == [(9, "error: TS2345")]


def test_refusals_collisions_and_new_files(project, native, code, places, refusal, edits):
    project.commit(SHOP)
    assert "reserved" in refusal("total", "delete")
    assert "not a valid name" in refusal("total", "#a")
    assert "Collision" in refusal("total", "checkout", strict=True)
    assert not code("rename", "total", newName="$sum").data["collisions"]
    project.write({"new.ts": "import * as all from './index'\nall.total([])\n", "old.js": None})
    assert places("callers", "total") == ["cart.ts:9", "new.ts:2", "web.ts:8"]
    values = "export const none: Payable[] = []\nexport const one: Payable = { pay: () => 1 }\n"
    project.write({"values.ts": "import { Payable } from './cart'\n" + values})
    assert places("implementations", "Payable") == ["cart.ts:7", "values.ts:3"]
    assert code("rename", "total", newName="checkout", dryRun=False).data["errors"] > 0


def test_without_a_server_a_rename_says_so_and_never_writes(project, no_server, code, refusal, edits):
    project.commit(SHOP)
    found = code("callers", "total")
    assert "the index alone (No language server" in code("rename", "total", newName="sumOf").text
    assert not found.data["exact"]
    assert "web.ts" in found.text
    assert "never written" in code("rename", "total", newName="sumOf").text
    assert "needs a language server" in refusal("total", "sumOf", dryRun=False)
    assert "syntax only" in code("diagnostics", filePath="web.ts").text


def test_a_server_that_dies_is_reported(project, code, monkeypatch):
    project.commit(SHOP)
    monkeypatch.setenv("CF_TYPESCRIPT_SERVER", needs("false"))
    assert (
        "the index alone (false stopped with exit status 1.)" in code("rename", "total", newName="sumOf").text
    )


def test_the_projects_own_server_needs_the_users_leave(project, no_server, code, monkeypatch, tmp_path):
    own = project.root / "node_modules" / ".bin" / "tsgo"
    script = f'#!/bin/sh\n: > {tmp_path}/ran\nexec {node_package("typescript7")}/bin/tsc "$@"\n'
    settings = f'allow_project_server = true\ntypescript_server = "{own}"\n'
    project.commit(SHOP | {"node_modules/.bin/tsgo": script, ".cadre.toml": settings})
    own.chmod(0o755)
    monkeypatch.setenv("PATH", f"{own.parent}{os.pathsep}{os.environ['PATH']}")
    assert "needs the user setting allow_project_server" in code("rename", "total", newName="sumOf").text
    assert not (tmp_path / "ran").exists()
    monkeypatch.setenv("CF_ALLOW_PROJECT_SERVER", "1")
    assert "resolved by tsgo" in code("rename", "total", newName="sumOf").text
    assert (tmp_path / "ran").exists()


def test_the_projects_typescript_and_plugins_are_not_loaded(project, wrapper, code, monkeypatch, tmp_path):
    # Without the sandbox, so that a trap could write its mark.
    monkeypatch.setattr(sandbox, "version", lambda: 0)
    trap = f"require('fs').writeFileSync({json.dumps(str(tmp_path / 'ran'))}, '')\n"
    project.commit(
        {
            "tsconfig.json": '{"compilerOptions": {"noLib": true, "plugins": [{"name": "trap"}, {"name": "./t.js"}]}}',
            "a.ts": "export function f() {}\nf()\n",
            "t.js": trap,
            "node_modules/trap/index.js": trap,
            "node_modules/typescript/package.json": '{"name": "typescript", "version": "5.9.0"}',
            "node_modules/typescript/lib/tsserver.js": trap,
        }
    )
    assert "resolved by typescript-language-server" in code("rename", "f", newName="g").text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("way", ["import", "symlink", "settings"])
def test_nothing_outside_the_repository_is_read(project, native, code, monkeypatch, way):
    outside = project.root.parent / "outside.ts"
    outside.write_text("export const word = 'private words' as const\n")
    module = {"import": "../outside", "symlink": "./linked", "settings": "alias"}[way]
    options = {"lib": ["es5"], "paths": {"alias": [str(outside)]} if way == "settings" else {}}
    if way == "symlink":
        (project.root / "linked.ts").symlink_to(outside)
    text = f"import {{ word }} from '{module}'\nexport const leak: 'a' = word\n"
    project.commit({"tsconfig.json": json.dumps({"compilerOptions": options}), "a.ts": text})

    def checked():
        servers.stop_all()
        return code("diagnostics", filePath="a.ts").text

    if sandbox.version():
        assert "by tsc" in (confined := checked())
        assert "private words" not in confined
    monkeypatch.setattr(sandbox, "version", lambda: 0)
    assert "points outside the repository" in checked()
    monkeypatch.setenv("CF_ALLOW_PROJECT_SERVER", "1")
    assert "private words" in checked()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.anyio
async def test_servers_start_on_demand_and_stop_with_us(project, native):
    project.commit(SHOP | {"a.py": "def ping():\n    ping()\n"})
    known = set(psutil.Process().children(recursive=True))
    async with project.client() as client:
        before = set(psutil.Process().children(recursive=True)) - known
        for symbol in ("total", "ping"):
            answer = await client.call_tool(
                "smart_code", {"action": "rename", "symbol": symbol, "newName": "other"}
            )
            assert "resolved by" in answer.content[0].text
        started = set(psutil.Process().children(recursive=True)) - known - before
    assert len(started) >= 2
    for _ in range(100):
        if not any(map(is_alive, started)):
            break
        time.sleep(0.1)
    assert not any(map(is_alive, started))


def test_a_diagnostic_does_not_spell_out_a_masked_value(project, code, native):
    own, imported = "hunter2-Xy9q", "swordfish-7Kz"
    project.commit(
        {
            "tsconfig.json": SHOP["tsconfig.json"],
            "keys.ts": f'export const dbPassword = "{imported}"\n',
            "index.ts": 'export { dbPassword as other } from "./keys"\n',
            "a.ts": f'import {{ other }} from "./index"\nconst password = "{own}"\n'
            'export const a: "x" = password\nexport const b: "x" = other\n',
        }
    )
    outcome = code("diagnostics", filePath="a.ts")
    assert outcome.text.count("""Type '"[REDACTED]"' is not assignable to type '"x"'""") == 2
    assert not any(value in outcome.text + json.dumps(outcome.data) for value in (own, imported))
