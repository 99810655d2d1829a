"""How often does `smart_review` raise a concern about a commit that a real project merged?

python benchmarks/review_quiet.py CLONES

CLONES holds full clones named OWNER__NAME. Each commit is laid over its parent as uncommitted work.
"""

import argparse
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from affected_tests import CODE, MOST_FILES, NOT_SOURCE, TEST
from cadre.tools import gateway
from cadre.tools.gateway import Outcome
from cadre.workspace.caller import Caller
from replaying import changes, scratch_clone, stage

REPOSITORIES = ("pallets__flask", "psf__requests", "honojs__hono", "gin-gonic__gin", "google__gson")
COMMITS_EACH = 20


def reviews(clone: Path) -> Iterator[tuple[str, Outcome]]:
    with_source = (
        (commit, files)
        for commit, files in changes(clone, 500)
        if len(files) <= MOST_FILES
        and any(CODE.search(path) and not (TEST.search(path) or NOT_SOURCE.search(path)) for path in files)
    )
    with scratch_clone(clone) as root:
        for commit, files in reversed(list(islice(with_source, COMMITS_EACH))):
            if not stage(root, commit, files):
                continue
            outcome = gateway.call("smart_review", {}, Caller(root))
            assert not outcome.error, outcome.text
            yield commit, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    options = parser.parse_args()
    concerns, tokens = [], []
    for name in REPOSITORIES:
        for commit, outcome in reviews(options.clones / name):
            concerns.append(outcome.data["concerns"])
            tokens.append(outcome.tokens)
            if outcome.data["concerns"]:
                print(f"{name} {commit[:10]}: {outcome.text.partition('## Changed')[0]}", flush=True)
    print(
        f"{concerns.count(0)} of {len(concerns)} commits raise nothing; {sum(concerns)} concerns in all, "
        f"at most {max(concerns)} for one commit. Median reply: {statistics.median(tokens):.0f} tokens."
    )


if __name__ == "__main__":
    main()
