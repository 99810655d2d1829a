"""Everything under a folder, to compare before and after."""


def snapshot(folder, without=(".git",)):
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] not in without:
            content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
            found[name.as_posix()] = (content, path.lstat().st_mode)
    return found
