"""Edges that go by a string or a convention."""

import pytest

from cadre.graph import uses
from cadre.graph.symbols import find_one
from cadre.syntax.endpoints import _matches, endpoints, frameworks
from cadre.syntax.languages import language_of

ROWS = frameworks()["row"]
CLIENT = {
    "web/api.ts": "export function placeOrder(id: string) {\n  return http.post(`/api/orders/${id}/pay`);\n}\n"
}
SERVERS = {
    "FastAPI": {
        "api.py": "router = APIRouter(prefix='/orders')\n\n\n@router.get('/{id}/pay')\ndef form(id):\n    pass\n\n\n"
        "@router.post('/{id}/pay')\ndef pay(id):\n    pass\n"
    },
    "Django": {
        "shop/urls.py": "from shop import views\n\nurlpatterns = [\n    path('orders/<int:id>/pay', views.pay),\n]\n",
        "shop/views.py": "def pay(request, id):\n    pass\n",
    },
    "Rails": {
        "config/routes.rb": "draw do\n  namespace :api do\n    resources :orders do\n      post :pay, on: :member\n    end\n  end\nend\n",
        "app/controllers/api/orders_controller.rb": "class Api::OrdersController\n  def pay\n  end\nend\n",
    },
    "Laravel": {
        "routes/web.php": "<?php\nRoute::post('/orders/{id}/pay', [OrderController::class, 'pay']);\n",
        "app/OrderController.php": "<?php\nclass OrderController {\n    public function pay() {}\n}\n",
    },
    "Express": {
        "server.js": "const app = express();\nfunction pay(req) {}\napp.post('/orders/:id/pay', auth, pay);\n"
    },
    "NestJS": {
        "c.ts": "@Controller('orders')\nexport class OrdersController {\n  @Post(':id/pay')\n  pay() {}\n}\n"
    },
    "Gin": {
        "r.go": 'package p\n\nfunc pay() {}\n\nfunc Routes() {\n\tg := r.Group("/orders")\n\tg.POST("/:id/pay", pay)\n}\n'
    },
    "Spring": {
        "C.java": '@RequestMapping("/orders")\nclass OrderController {\n  @PostMapping("/{id}/pay")\n  void pay() {}\n}\n'
    },
}


@pytest.mark.parametrize("row", ROWS, ids=[row["name"] for row in ROWS])
def test_each_row_finds_its_example(row):
    text, key, path = (*row["example"], "a")[:3]
    language = row["families"][0]
    if "channel" in row:
        assert (row["channel"], key) in [
            (each.channel, each.key) for each in endpoints(path, language, text, ())
        ]
    else:
        assert [groups["key"] for _, found, groups in _matches(path, language, text) if found is row] == [key]


def reached(workspace, name):
    return [
        (edge.target.definition.name, edge.kind)
        for edge in workspace.graph.outgoing(find_one(workspace, name))
        if edge.sure
    ]


@pytest.mark.parametrize("server", SERVERS.values(), ids=SERVERS)
def test_a_request_reaches_its_handler_and_the_handler_knows_it(project, server):
    project.commit(CLIENT | server)
    with project.workspace() as workspace:
        assert reached(workspace, "placeOrder") == [("pay", "http")]
        assert ("web/api.ts", 2) in [
            site[:2] for site in uses.callers(workspace.graph, find_one(workspace, "pay")).sites
        ]


def test_jobs_events_templates_and_keys(project):
    project.commit(
        {
            "a.rb": "class Order\n  def close\n    MailJob.perform_later(self)\n  end\nend\n",
            "b.rb": "class MailJob\n  def perform(order)\n  end\nend\n",
            "a.js": "function paid() {\n  bus.emit('order.paid', t('cart.thanks'));\n}\n",
            "b.js": "function ship() {}\nbus.on('order.paid', ship);\n",
            "locales/en.json": '{"cart": {"thanks": "Thank you"}}\n',
            "views.py": "def basket(request):\n    return render(request, 'shop/cart.html')\n",
            "templates/shop/cart.html": "<p></p>\n",
        }
    )
    with project.workspace() as workspace:
        assert ("perform", "job") in reached(workspace, "Order.close")
        assert reached(workspace, "paid") == [("ship", "event"), ("thanks", "key")]
        assert reached(workspace, "basket") == [("cart.html", "template")]


def test_a_route_crosses_from_a_component_to_the_server(project):
    component = '<script setup>\nimport { placeOrder } from "./api";\nfunction checkout() {\n  placeOrder("1");\n}\n</script>\n'
    project.commit(CLIENT | SERVERS["FastAPI"] | {"web/Cart.vue": component})
    text = project.call("smart_context", paths={"from": "checkout", "to": "api.py::pay"}).text
    assert "checkout → placeOrder → [POST /api/orders/*/pay] pay" in text


@pytest.mark.parametrize(
    ("path", "text", "routes"),
    [
        ("a.py", '@mock.patch("a.b")\ndef test(): pass\n', []),
        ("a.py", '@app.route("/a", methods=["POST"])\ndef a(): pass\n', ["POST a"]),
        (
            "urls.py",
            'urlpatterns = [\n  path("a/",\n  include("a.urls")),\n  path("b/", admin.site.urls)]',
            [],
        ),
        (
            "A.java",
            '@RequestMapping(path="/c")\nclass AController {\n  @GetMapping(value="/d")\n  void d() {}\n}',
            ["GET c/d"],
        ),
        (
            "A.java",
            'class AController {\n  @RequestMapping(method = RequestMethod.PUT, value = {"/d"})\n}',
            ["PUT d"],
        ),
        (
            "A.cs",
            '[Route("api/[controller]")]\nclass CarsController {\n  [HttpGet("{id}")] A();\n  [HttpPost]\n  [Route("new")] B();\n}',
            ["GET api/cars/*", "POST api/cars/new"],
        ),
        (
            "router.ex",
            'use Web, :router\n  scope "/api", Web do\n    resources "/cars", CarController, only: [:show]\n  end\n  get "/up", UpController, :show\n',
            ["GET api/cars/*", "GET up"],
        ),
        ("config/routes.rb", 'scope path: "/v1" do\n  get "up", to: "a#b"\nend\n', ["GET v1/up", "GET up"]),
        (
            "config/routes.rb",
            "resources :addresses, :people, only: :show\n",
            ["GET addresses/*", "GET address", "GET people/*", "GET person"],
        ),
        ("web.php", 'Route::get("/a", [AController::class, "show"]);', ["GET a"]),
        (
            "web.php",
            "Route::resource('a', AController::class)->only(['store', 'edit']);",
            ["POST a", "GET a/*/edit"],
        ),
        ("pages/api/a.ts", "function handler() {}\nexport default handler;\n", ["api/a"]),
        (
            "a.js",
            "express();\napp.route('/book')\n  .get(show)\n  .put((req) => 1);\n",
            ["GET book", "PUT book"],
        ),
        (
            "a.ts",
            "new Hono();\nbookRoutes.get('/:id', show);\napp.route('/books', bookRoutes);\n",
            ["GET books/*"],
        ),
    ],
)
def test_routes_as_each_framework_writes_them(path, text, routes):
    found = endpoints(path, language_of(path), text, ())
    assert [f"{each.method} {each.key}".strip() for each in found if each.offers] == routes


@pytest.mark.parametrize(
    ("path", "test"),
    [
        ("web/a.test.ts", "it('pays', () => fetch('/orders/1/pay', { method: 'POST' }));\n"),
        ("tests/test_a.py", "class T:\n    def test_it(self):\n        self.client.post('/orders/1/pay')\n"),
        ("tests/test_a.py", "def test_it(app):\n    TestClient(app).post(f'/orders/{1}/pay')\n"),
    ],
)
def test_a_test_that_requests_a_changed_handler_is_affected(project, path, test):
    project.commit(SERVERS["FastAPI"])
    project.commit({path: test})
    project.write({"api.py": SERVERS["FastAPI"]["api.py"].removesuffix("pass\n") + "return 1\n"})
    assert f"{path}: requests POST /orders/" in project.ask("smart_test", action="affected").text
