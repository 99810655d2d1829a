from cadre.graph.renames import renamed_files

BODY = [f"total += {number}" for number in range(6)]


def test_a_file_is_paired_with_the_most_similar_one_whatever_its_indentation():
    added = {"near.py": [*BODY[:5], "other"], "same.py": [f"    {line}" for line in BODY]}
    assert renamed_files({"old.py": BODY}, added) == {"old.py": "same.py"}


def test_a_new_file_is_the_successor_of_one_file_at_most():
    assert renamed_files({"near.py": BODY[:5], "same.py": BODY}, {"new.py": BODY}) == {"same.py": "new.py"}


def test_empty_files_and_files_that_share_little_are_not_paired():
    assert renamed_files({"a.py": [""], "b.py": BODY}, {"c.py": [""], "d.py": BODY[:2]}) == {}
