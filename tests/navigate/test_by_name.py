from cadre.graph import by_name
from cadre.graph import imports as graph
from cadre.graph.symbols import find_one

FILES = {
    "shop/__init__.py": "from shop.prices import total\n",
    "shop/prices.py": "def total(items):\n    return rounded(sum(items))\n\n\ndef rounded(value):\n    return value\n",
    "shop/cart.py": (
        "from shop import total\n\n\nclass Cart:\n    def __init__(self):\n        self.items = []\n\n"
        "    def pay(self):\n        return total(self.items)\n\n    def close(self):\n        self.pay()\n"
    ),
    "shop/web.py": "from shop.cart import Cart\n\n\ndef checkout(order):\n    Cart()\n    order.pay()\n",
    "report.py": "def total():\n    pass\n\n\ndef show():\n    total()  # total\n",
}


def places(found):
    return [(site.path, site.line, site.definition.qualified, site.sure) for site in found.sites]


def test_callers_leave_out_a_namesake_and_doubt_an_unknown_receiver(project):
    project.commit(FILES)
    with project.workspace() as workspace:
        targets = [find_one(workspace, name) for name in ("prices.total", "Cart.pay", "Cart.__init__")]
        total, pay, init = by_name.callers_of_each(workspace, targets)
    assert places(total) == [("shop/cart.py", 9, "Cart.pay", True)]
    assert places(pay) == [("shop/cart.py", 12, "Cart.close", True), ("shop/web.py", 6, "checkout", False)]
    assert places(init) == [("shop/web.py", 5, "checkout", True)]


def test_callees_are_the_repositorys_own_and_follow_uncommitted_edits(project):
    project.commit(FILES)
    project.write({"shop/prices.py": "\n" + FILES["shop/prices.py"]})
    with project.workspace() as workspace:
        found = by_name.callees(workspace, *find_one(workspace, "prices.total"))
    assert places(found) == [("shop/prices.py", 6, "rounded", True)]


def test_files_beyond_the_limit_are_counted(project):
    users = {f"use{n}.py": "from base import ping\n\ndef use():\n    ping()\n" for n in range(5)}
    project.commit({"base.py": "def ping():\n    pass\n"} | users)
    with project.workspace() as workspace:
        found = by_name.callers(workspace, *find_one(workspace, "ping"), most_files=3)
    assert (len(found.sites), found.unread) == (2, 3)


def test_importers_by_hops_and_routes_in_both_directions(project):
    project.commit(FILES)
    chain = [
        ("shop/web.py", "shop/cart.py"),
        ("shop/cart.py", "shop/__init__.py"),
        ("shop/__init__.py", "shop/prices.py"),
    ]
    with project.workspace() as workspace:
        view = workspace.view
        assert graph.importers(view, ["shop/prices.py"], 2) == {"shop/__init__.py": 1, "shop/cart.py": 2}
        assert graph.route(view, "shop/web.py", "shop/prices.py") == chain
        assert graph.route(view, "shop/prices.py", "shop/web.py") == chain[::-1]
        assert graph.route(view, "shop/web.py", "report.py") is None
