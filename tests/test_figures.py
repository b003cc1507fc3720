"""The page that `taihusim figures` writes."""

import re
from pathlib import Path

from program import taihusim
from test_accuracy import HEADER, small  # noqa: F401


def test_figures_writes_one_page(small):  # noqa: F811
    Path("published/sc18.csv").write_text(HEADER + "3,1,x,512,4,2,1,0.5\n")
    Path("experiments").mkdir()
    job = "[job]\nalgorithm = kmeans\nstrategy = level1-released\nshape = 512x4\nk = 2\n"
    for name in ["another", "figure10", "figure9"]:
        Path(f"experiments/{name}.ini").write_text("[experiment]\nformat = 1\n" + job)
    assert "k-means timings outside the fit" in taihusim("figures", env=small).stdout
    page = Path("results/index.html").read_text()
    assert re.findall(r"<h2 id='(\w+)'", page) == ["accuracy", "figure9", "figure10", "another"]
    assert all(Path("results", link).exists() for link in re.findall(r"href='([^#']+)'", page))
