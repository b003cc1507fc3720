"""Each format at its usual size and at ten times that, in CPU time. The jobs stop once the data is loaded,
for they ask for more clusters than there are samples. The start of the program is taken off both times."""

import io
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any, Callable

import numpy as np
import scipy.io
import scipy.sparse
from PIL import Image
from sklearn.datasets import dump_svmlight_file

from common import PROGRAM, report

# Fewer rows load in less time than the program takes to start, and the ratio is then noise.
USUAL_ROWS, COLUMNS = 500_000, 16


def arff(path: Path, table: Any) -> None:
    header = "".join(f"@attribute x{column} numeric\n" for column in range(COLUMNS))
    np.savetxt(path, table, "%d", ",", header=f"@relation r\n{header}@data", comments="")


def libsvm(path: Path, table: Any) -> None:
    dump_svmlight_file(table, table[:, 0] % 2, str(path))


def matrix_market(path: Path, table: Any) -> None:
    scipy.io.mmwrite(path, scipy.sparse.coo_matrix(table * (table % 4 == 0)))


def edges(path: Path, table: Any) -> None:
    """The vertices stay 1,000, since their dense matrix grows with their square."""
    np.savetxt(path, table[:, :8].reshape(-1, 2) % 1000, "%d")


def fvecs(path: Path, table: Any) -> None:
    np.insert(table.astype("<f4").view("<i4"), 0, COLUMNS, axis=1).tofile(path)


def npz(path: Path, table: Any) -> None:
    np.savez_compressed(path, table)


def tar(path: Path, table: Any) -> None:
    array = io.BytesIO()
    np.save(array, table)
    member = tarfile.TarInfo("a.npy")
    member.size = array.tell()
    array.seek(0)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.addfile(member, array)


def png(path: Path, table: Any) -> None:
    Image.fromarray(table.astype("i4").reshape(-1, 1000)).save(path, compress_level=1)


def tiff(path: Path, table: Any) -> None:
    first, *others = (Image.fromarray(band.astype("u2").reshape(-1, 1000)) for band in table.T[:13])
    first.save(path, save_all=True, append_images=others, compression="tiff_adobe_deflate")


WRITERS: dict[str, Callable[[Path, Any], None]] = {
    "arff": arff, "libsvm": libsvm, "mtx": matrix_market, "edges": edges, "fvecs": fvecs, "npz": npz,
    "tar.gz": tar, "png": png, "tif": tiff,
}


def load_seconds(path: Path) -> float:
    """The least of three."""
    times = []
    for _ in range(3):
        command = [PROGRAM, "run", "kmeans", str(path), "-k", "1e8"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
            usage = os.wait4(child.pid, 0)[2]
            said = child.communicate()[1]
        if "fewer clusters" not in said:
            raise RuntimeError(said)
        times.append(usage.ru_utime + usage.ru_stime)
    return float(min(times))


def main() -> None:
    table = np.random.default_rng(0).integers(0, 10_000, (10 * USUAL_ROWS, COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.csv").write_text("1\n")
        start_s = load_seconds(Path(folder, "one.csv"))
        for extension, write in WRITERS.items():
            small, large = Path(folder, f"small.{extension}"), Path(folder, f"large.{extension}")
            write(small, table[:USUAL_ROWS])
            write(large, table)
            small_s, large_s = load_seconds(small), load_seconds(large)
            report(f"{extension}: {large_s:.3f} s over {small_s:.3f} s, with a start of {start_s:.3f} s",
                   (large_s - start_s) / (small_s - start_s), 12)


if __name__ == "__main__":
    main()
