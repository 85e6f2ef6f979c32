"""The same files make the same archive."""

import os
import tarfile

from scmptcp.package import release


def test_archive_depends_only_on_names_contents_and_the_execute_bit(tmp_path):
    program, text = tmp_path / "program", tmp_path / "text"
    program.write_text("a")
    text.write_text("b")
    packed = []
    for time_s, modes, order in ((1, (0o700, 0o600), 1), (2, (0o775, 0o664), -1)):
        for file, mode in zip((program, text), modes, strict=True):
            file.chmod(mode)
            os.utime(file, (time_s, time_s))
        members = dict([("bin/program", program), ("text", text), ("made", b"c")][::order])
        packed.append(release.write_archive(tmp_path / "x-1.tar.gz", members).read_bytes())
    # Bytes 4 to 7 are gzip's own date.
    assert packed[0] == packed[1] and packed[0][4:8] == bytes(4)
    with tarfile.open(tmp_path / "x-1.tar.gz") as tar:
        found = [(each.name, each.mode, each.mtime, tar.extractfile(each).read()) for each in tar]
    when = release.timestamp_s()
    assert found == [
        ("x-1/bin/program", 0o755, when, b"a"),
        ("x-1/made", 0o644, when, b"c"),
        ("x-1/text", 0o644, when, b"b"),
    ]
