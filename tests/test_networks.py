"""What-if networks against times by hand, and merged flows against a flow for each message."""

import pytest
from installed import build_test_plugin
from program import large, refusal, run, taihusim
from pytest import approx

TOPOLOGIES = ["TORUS:4,4", "DRAGONFLY:2,2;2,1;2,1;2", "FAT_TREE:3;4,2,2;1,2,1;1,1,1"]


def table_job(nodes, collective, *options):
    """One sample a CG, so that the table's exchange is nearly all of the time."""
    job = ["--shape", f"{max(4 * nodes, 256)}x1024", "-k", 256, "--nodes", nodes, "--strategy", "level3"]
    return run("kmeans", *job, "--schedule", f"collective={collective}", *options)


@large
@pytest.mark.parametrize("collective", ["reduce-broadcast", "recursive-doubling", "rabenseifner", "ring"])
@pytest.mark.parametrize(
    "nodes, settings",
    [(13, "supernode-nodes=4 uplinks=1"), (16, "supernode-nodes=4 slow-uplinks=1 slow-nodes=1")]
    + [(16, f"topology={topology}") for topology in TOPOLOGIES],
)
def test_merged_flows_take_the_time_of_single_ones(nodes, settings, collective):
    changes = [f"--set={setting}" for setting in settings.split()]
    merged, single = (table_job(nodes, collective, *changes, *option) for option in ([], ["--no-merge"]))
    assert merged["time"]["total_s"] == approx(single["time"]["total_s"], rel=0.005)
    assert merged["bytes"] == single["bytes"]


@large
@pytest.mark.parametrize(
    "split, placement", [("22:4:3", "packed"), ("33:1:8", "spread"), ("264:1:1", "packed")]
)
def test_merging_holds_where_uneven_communicators_share_nodes(split, placement):
    job = ["kmeans", "--shape", "50001x3001", "-k", 301, "--nodes", 66, "--set", "supernode-nodes=16"]
    job += ["--set", "uplinks=3", "--schedule", f"cg-split={split}", "--schedule", f"placement={placement}"]
    merged, single = run(*job), run(*job, "--no-merge")
    assert merged["time"]["total_s"] == approx(single["time"]["total_s"], rel=0.03)
    assert merged["breakdown_s"]["network"] == approx(single["breakdown_s"]["network"], rel=0.03)


@large
def test_non_blocking_collectives_run_over_several_supernodes(tmp_path):
    """Each rank but one gets the array once by the broadcast, and each of the others' steps moves as much."""
    job = ["patterns", "--plugin", build_test_plugin("patterns", tmp_path), "--pattern=background"]
    result = run(*job, "--shape=1048576x1", "--nodes=128", "--set=supernode-nodes=32")
    assert result["bytes"]["network"] == (1 + 2 + 1 + 1) * 511 * 4 * 1048576
    assert result["time"]["total_s"] > 9 * 4 * 1048576 / 6e9  # the broadcast's nine steps alone


def network_s(topology, bandwidth):
    """Of recursive doubling among 8 nodes of one CG, with a table of 1 MiB."""
    changes = [
        f"topology={topology}",
        f"network-bandwidth={bandwidth}Bps",
        "cgs-per-node=1",
        "network-duplex=2",
    ]
    job = ["--shape", "256x1024", "-k", 256, "--nodes", 8, "--strategy", "level3-released"]
    result = run("kmeans", *job, "--schedule=collective=recursive-doubling", *(f"--set={c}" for c in changes))
    return result["breakdown_s"]["network"]


@pytest.mark.parametrize(
    "topology, tables",
    [
        ("TORUS:2,2,2", 1 + 1 + 1),  # each partner is a neighbour
        ("FAT_TREE:3;2,2,2;1,2,2;1,1,1", 1 + 1 + 1),  # as wide at the top as at the bottom
        ("FAT_TREE:3;2,2,2;1,1,1;1,1,1", 1 + 2 + 4),  # a plain tree: 2 and then 4 flows share a link
    ],
)
def test_a_step_takes_as_long_as_its_busiest_link(topology, tables):
    """Slowing the links down leaves only the time on them."""
    table_bytes = 4 * (256 * 1024 + 256)
    on_links_s = network_s(topology, 1e6) - network_s(topology, 2e6)
    assert on_links_s == approx(tables * table_bytes * (1 / 1e6 - 1 / 2e6), rel=0.01)


def test_a_printed_what_if_platform_is_the_same_machine(tmp_path):
    (tmp_path / "torus.xml").write_text(taihusim("platform", "--set", "topology=TORUS:4,4").stdout)
    from_file = table_job(16, "ring", "--platform", tmp_path / "torus.xml")
    assert from_file["time"] == table_job(16, "ring", "--set", "topology=TORUS:4,4")["time"]


@pytest.mark.parametrize(
    "options, words",
    [
        ("--set topology=TORUS:2,2 --nodes 5", "4 nodes"),
        ("--set topology=TORUS:4,4 --set uplinks=2", "uplinks"),
        ("--set topology=DRAGONFLY:4,1;1,1;2,1;2", "groups"),
        ("--set topology=RING:4", "RING"),
    ],
)
def test_an_impossible_network_is_refused(options, words):
    assert words in refusal("run", "kmeans", "--shape", "100x4", "-k", 2, *options.split())
