"""The peak memory of exec --check, over that of the same run without it: on many ranks, and on a stream.

Each is run with short tiles, which make many requests, and with long ones, which use more of the LDM.
"""

import tempfile
from pathlib import Path

from common import report, taihusim
from compiled import build


def compare(folder: Path, what: str, ranks: int, stream_bytes: int, tile_bytes: int) -> None:
    program = build(folder, "stream", f"-DBYTES={stream_bytes}", f"-DTILE={tile_bytes // 4}")
    plain = taihusim("exec", "--ranks", ranks, program)
    checked = taihusim("exec", "--check", "--ranks", ranks, program)
    report(
        f"{what}, tiles of {tile_bytes:,} B: over the {plain.peak_mb:.0f} MB without --check",
        checked.peak_mb / plain.peak_mb,
        3,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for tile_bytes in 256, 16384:
            compare(Path(scratch), "256 ranks", 256, 64 * tile_bytes, tile_bytes)
            compare(Path(scratch), "a stream of 168 MB", 1, 168_000_000, tile_bytes)
