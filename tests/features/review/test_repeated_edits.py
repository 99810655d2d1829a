"""In a larger change, a line that missed a repeated edit is certain only in a file that is like the edited ones."""

import pytest

from features.review.test_checks import places, review

OLD = "    stub_lookup(PUBLIC_ADDRESS)\n"
NEW = "    stub_push_lookup()\n"
OTHER_WORK = "".join(f"\n\ndef step_{number}():\n    return compute({number})\n" for number in range(8))


def sender(name):
    return (
        f"def send_{name}(device):\n    token = push_token(device)\n{OLD}    return deliver(token, device)\n"
    )


@pytest.mark.parametrize(
    ("path", "text", "is_certain"),
    [
        ("push/badge.py", sender("badge"), True),
        ("hooks/retry.py", f"def retry(hook):\n    sign(hook.payload)\n{OLD}    schedule(hook.url)\n", False),
    ],
    ids=["a file like the edited ones", "a file on another subject"],
)
def test_only_a_like_file_surely_needs_the_edit(project, path, text, is_certain):
    edited = {f"push/{name}.py": sender(name) for name in ("alert", "sound")}
    after = {other: old.replace(OLD, NEW) + OTHER_WORK for other, old in edited.items()}
    findings = review(project, edited | {path: text}, after).data["findings"]
    (finding,) = [finding for finding in findings if finding["kind"] == "half applied"]
    assert (places(finding), finding["certain"]) == ([f"{path}:3"], is_certain)
