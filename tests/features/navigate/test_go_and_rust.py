"""Exact answers through gopls and rust-analyzer."""

import os

from support import needs

GO = {
    "go.mod": "module example.com/shop\n\ngo 1.19\n",
    "cart.go": "package shop\n\ntype Cart struct{}\n\nfunc (c *Cart) Get() int { return 1 }\n\n"
    "type Bill struct{}\n\nfunc (b *Bill) Get() int { return 2 }\n",
    "web/web.go": 'package web\n\nimport "example.com/shop"\n\nfunc Show(carts chan *shop.Cart, bill *shop.Bill) int {\n'
    "\tfirst := <-carts\n\treturn first.Get() + bill.Get()\n}\n",
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "build.rs": 'fn main() {\n    std::fs::write("ran.txt", "").unwrap();\n}\n',
    "src/lib.rs": "pub mod web;\n\npub struct Cart {\n    pub size: u32,\n}\n\npub struct Bill {\n    pub size: u32,\n}\n",
    "src/web.rs": "use crate::{Bill, Cart};\n\npub fn make(size: u32, bill: Bill) -> u32 {\n"
    "    let cart = Cart { size };\n    cart.size + bill.size\n}\n",
}


def test_a_go_method_is_renamed_and_its_namesake_is_not(project, code, edits):
    needs("gopls")
    project.commit(GO)
    assert "resolved by gopls" in code("rename", "Cart.Get", newName="Sum", dryRun=False).text
    assert "first.Sum() + bill.Get()" in (project.root / "web/web.go").read_text()
    assert project.git("diff", "--stat").endswith("2 files changed, 2 insertions(+), 2 deletions(-)")


def test_a_rust_field_is_renamed_and_no_build_script_runs(project, code, edits):
    needs("rust-analyzer")
    project.commit(RUST)
    assert "resolved by rust-analyzer" in code("rename", "Cart.size", newName="count", dryRun=False).text
    assert "Cart { count: size };\n    cart.count + bill.size" in (project.root / "src/web.rs").read_text()
    assert project.git("status", "--short").split() == ["M", "src/lib.rs", "M", "src/web.rs"]


def test_a_repository_cannot_choose_what_cargo_runs(project, code):
    needs("rust-analyzer")
    project.commit(RUST | {".cargo/config.toml": '[build]\nrustc-wrapper = "./wrap.sh"\n'})
    assert "the index alone (.cargo/config.toml can choose" in code("rename", "make", newName="build").text


def test_a_server_that_is_only_a_launcher_is_named_with_its_complaint(project, code, tmp_path, monkeypatch):
    complaint = "error: Unknown binary 'rust-analyzer' in official toolchain 'stable'."
    for name in ("rust-analyzer", "cargo"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\necho "{complaint}" >&2\necho "Stack backtrace:" >&2\nexit 1\n'
        )
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    project.commit(RUST)
    text = code("rename", "Cart.size", newName="count").text
    assert f"rust-analyzer stopped with exit status 1: {complaint[:-1]}" in text
