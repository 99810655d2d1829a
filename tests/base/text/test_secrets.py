import base64
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.secrets.masking import mask, masks_between, values_in_secret_file, with_masks
from cadre.base.secrets.values import MASK


def draw(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def encode(data):
    return base64.urlsafe_b64encode(json.dumps(data, separators=(",", ":")).encode()).decode().rstrip("=")


def armour(edge, kind="RSA PRIVATE KEY"):
    return f"-----{edge} {kind}-----"


HEX = "0123456789abcdef"
BODY = [draw(64, seed=seed) for seed in range(5)] + [draw(10) + "=="]
PEM = [armour("BEGIN"), *BODY, armour("END")]
VENDOR_KEYS = [
    "AKIA" + draw(16, string.ascii_uppercase),
    "ghp" + "_" + draw(36),
    "ghp" + "_" + "a" * 36,
    "github" + "_pat_" + draw(22) + "_" + draw(59),
    "glpat" + "-" + draw(9) + "_" + draw(10),
    "xoxb" + "-" + draw(12, string.digits) + "-" + draw(24),
    "sk" + "-ant-api03-" + draw(40) + "_" + draw(50),
    "sk" + "-" + draw(48),
    "sk" + "_live_" + draw(24),
    "AIza" + draw(35),
    "ya29" + "." + draw(60),
    "SG" + "." + draw(22) + "." + draw(43),
    "npm" + "_" + draw(36),
    "hf" + "_" + draw(34, string.ascii_letters),
    ".".join([encode({"alg": "HS256", "typ": "JWT"}), encode({"sub": "1"}), draw(43)]),
    ".".join([encode({"alg": "none"}), encode({"sub": "a long enough subject"}), draw(43)]),
]


@pytest.mark.parametrize("key", VENDOR_KEYS, ids=lambda key: key[:4])
def test_a_vendor_key_is_masked_wherever_it_stands(key):
    for form in [
        "{}",
        "x = '{}'",
        "use {}.",
        "鍵は{}です",
        "a\\n{}\\n",
        "\x1b[31m{}\x1b[0m",
        "?k={}&a=1",
        "a.{}",
    ]:
        assert mask(form.format(key)) == form.format(MASK)


RANDOM = [draw(32), draw(40, HEX)]
CHOSEN = ["hunter" + "2", "Tr0ub4" + "dor!3", *RANDOM]


@pytest.mark.parametrize(
    ("form", "values"),
    [
        ('password = "{}"', [*CHOSEN, "correct-horse" + "-battery-staple"]),
        ("DB_PASSWORD={}\r\n", [*CHOSEN, "onlylower" + "letters"]),
        ("export SECRET_KEY={} # prod", [*RANDOM, "k3#9x_2v1(" + "a7&b0)z^4q=8w"]),
        ("  password: {}", [*CHOSEN, "p@ss&" + "word19x"]),
        ("  POSTGRES_PASSWORD: {}", [*CHOSEN, "onlylower" + "letters"]),
        ('password = """{}"""', CHOSEN),
        ("https://files.example.com/a?sv=1&sig={}&x=1", RANDOM),
        ("client-key-data: {}", [base64.b64encode("\n".join(PEM).encode()).decode()]),
        ('{{"client_secret": "{}"}}', CHOSEN),
        ('"{{\\"apiKey\\":\\"{}\\"}}"', RANDOM),
        ("aws_secret_access_key = {}", [draw(20) + "/" + draw(19)]),
        ('const apiKey: string = "{}";', RANDOM),
        ('const TOKEN: &str = "{}";', RANDOM),
        ('var token string = "{}"', RANDOM),
        ("'password' => '{}',", CHOSEN),
        ('os.environ["API_KEY"] = "{}"', RANDOM),
        ('os.getenv("API_TOKEN", "{}")', RANDOM),
        ('user.setPassword("{}")', CHOSEN),
        ("<password>{}</password>", CHOSEN),
        ("Server=db;Password={};Port=1", CHOSEN),
        ("MAPS_KEY={}", RANDOM),
        ("login --password {} --quiet", CHOSEN),
        ("The staging password is {}.", CHOSEN),
        ("Use the API key {} for now", RANDOM),
        ("https://example.com/?access_token={}&page=2", RANDOM),
        ("postgres://admin:{}@db.example.com/app", [*CHOSEN, "p@ss" + "w0rd", "swordfish"]),
        ("redis://:{}@localhost", CHOSEN),
        ("https://hooks.slack.com/services/{}", ["T0000/B0000/" + draw(24)]),
        ("curl -s -u admin:{} example.com", CHOSEN),
        ("Authorization: Bearer {}", RANDOM),
        ('{{"Authorization": "Basic {}"}}', [base64.b64encode(b"ann:swordfish").decode()]),
    ],
)
def test_a_secret_literal_is_masked_and_its_surroundings_stay(form, values):
    for value in values:
        assert mask(form.format(value)) == form.format(MASK)


@pytest.mark.parametrize(
    "code",
    [
        "token = get_token()",
        'password = "password"',
        "password = password1",
        "token = self.oauth2_token",
        "login(password=raw_pass2, token=base64Token)",
        "secret = sha256(data)",
        "PASSWORD=$DB_PASSWORD",
        "API_KEY=your-api-key-here",
        "password: ${{ secrets.PASSWORD }}",
        'TOKEN_HEADER = "X-Auth-Token"',
        'SECRET_KEY = "SECRET_KEY_FALLBACKS"',
        'password = "Enter a password of 8 characters"',
        "private_key: Ed25519PrivateKey",
        "newPassword: String!",
        "Token::Int32Literal",
        'fields = ["old_password", "new_password1"]',
        "USE_AUTH=required",
        '"jsonwebtoken": "9.0.0-beta.12"',
        "the password is base64-encoded",
        "PWD=/home/ann/project1",
        f'cache_key = "{draw(32, HEX)}"',
        f'sha256 = "{draw(64, HEX)}"',
        f"commit {draw(40, HEX)}",
        'id = "123e4567-e89b-12d3-a456-426614174000"',
        "postgres://user:password@localhost:5432/db",
        "https://{user}:{password}@host",
        "https://example.com:8080/a@b",
        'headers = {"Authorization": f"Bearer {token}"}',
        "Bearer authentication is supported",
        "task-" + draw(24),
        "npm_config_registry_override_value",
        f'if pem.startswith("{armour("BEGIN")}") and pem.endswith("{armour("END")}"): parse_pkcs1(pem)',
        "\n".join([armour("BEGIN", "CERTIFICATE"), *BODY, armour("END", "CERTIFICATE")]),
    ],
)
def test_ordinary_code_is_untouched(code):
    assert mask(code) == code


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PEM),
        "\r\n".join(PEM),
        " ".join(PEM),
        json.dumps({"private_key": "\n".join(PEM)}),
        "\n".join(f'    "{line}\\n" +' for line in PEM),
        "\n".join(f"+{line}" for line in PEM),
        "\n".join(f"keys/a.pem:{number}:{line}" for number, line in enumerate(PEM)),
        "\n".join([PEM[0], "Proc-Type: 4,ENCRYPTED", "", *PEM[1:]]),
        "\n".join(PEM[:3]),
        "\n".join(PEM[3:]),
    ],
)
def test_no_line_of_a_private_key_survives(text):
    masked = mask(f"before\n{text}\nafter")
    assert not any(line in masked for line in BODY)
    assert masked.count("\n") == text.count("\n") + 2
    assert masked.startswith("before\n") and masked.endswith("\nafter")


PIECES = [*VENDOR_KEYS, *CHOSEN, *PEM, MASK, "password", "token", "API_KEY", "Bearer", "://", "é", "\ud800"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES + list(" \n\r=:\"'@._-(") * 3), max_size=20).map("".join))
def test_masking_is_idempotent_and_keeps_the_lines(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert len(masked.splitlines()) == len(text.splitlines())
    assert with_masks(text, masks_between(text, masked)) == masked


def test_secret_paths():
    secret = [".env", "api/.env.production", "prod.env", ".ssh/id_rsa", "tls/Server.KEY", ".aws/credentials"]
    ordinary = [".env.example", ".env.local.sample", "example.env", ".env.d.ts", "id_rsa.pub", "secrets.py"]
    assert [path for path in secret + ordinary if is_secret_path(path)] == secret


@pytest.mark.parametrize(
    "line",
    [
        "#SMTP_PORT=587",
        "#DB_PASSWORD=",
        "# See https://www.php.net/manual/en/ldap.constants.php#constant.ldap-opt-x-tls",
        'LOG_FILE_PATH="%kernel.logs_dir%/%kernel.environment%.log"',
        "WEB_PORT=$WEB_V4:443",
        "LDAP_FILTER=(&(objectClass=person)(uid=%s))",
    ],
)
def test_remarks_and_templates_in_a_file_for_secrets_are_no_secrets(line):
    assert values_in_secret_file(f"{line}\n") == set()


@pytest.mark.parametrize("form", ["#OLD={}", "# OLD={}", "# Post to https://chat.example.org/hooks/{}"])
def test_a_secret_in_a_comment_of_a_file_for_secrets_is_learned(form):
    secret = "q7Zk2Lx9Vb4Nw8Rt3Hy6Jc1M"
    assert any(secret in value for value in values_in_secret_file(form.format(secret)))
