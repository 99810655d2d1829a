import pytest

from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.states import check
from cadre.tools import gateway
from cadre.tools.budget import split_budget
from cadre.workspace.caller import Caller
from support import Project

SIGN = """def sign_cookie(value, key):
    digest = hmac.new(key, value, "sha256").hexdigest()
    return value + "." + digest
"""
SESSION = """class Session:
    def save(self, store):
        store.put(self.id, self.data, ttl=3600)
"""


class Decider(Project):
    sign, session = SIGN, SESSION
    auth = f"import hmac\n\n\n{SIGN}\n\n{SESSION}"

    def decide(self, *anchors, title="Sign with HMAC", rationale="It is fast.", **more):
        return self.ask("cf_log_decision", title=title, rationale=rationale, anchors=list(anchors), **more)

    def stored(self):
        with self.workspace() as workspace:
            return Catalog(workspace).all

    def checked(self):
        with self.workspace() as workspace:
            return check(Code(workspace), Catalog(workspace).all)

    def states(self):
        return [each.state for each in self.checked()]

    def act(self, action, *arguments):
        """What a command without a tool does, in this process."""
        budget, _ = split_budget({})
        return gateway.perform(
            "decision", lambda workspace: action(workspace, *arguments), Caller(self.root), budget
        )

    def clone(self, name="clone"):
        """It gets only what HEAD's history holds, as a clone over the network does."""
        self.git("clone", "-q", "--single-branch", self.root.as_uri(), target := self.root.with_name(name))
        return Decider(target)


@pytest.fixture
def repo(project):
    project.commit({"app/auth.py": Decider.auth})
    return Decider(project.root)
