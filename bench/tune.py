"""The tuner: its host time, its gain on the headline job, and how close it comes to exhaustive search."""

from common import report, taihusim

HEADLINE = ["--shape", "1265723x196608", "-k", "2000", "--nodes", "4096"]
ONE_NODE = ["--shape", "60000x784", "-k", "256"]
SMALL = [["--shape", "5000x64", "-k", "32"], ["--shape", "20000x300", "-k", "100"]]


def main() -> None:
    report("tuning a one-node job", taihusim("tune", "kmeans", *ONE_NODE).seconds, 5, " s")
    headline = taihusim("tune", "kmeans", *HEADLINE, "--json")
    report("tuning the headline job", headline.seconds, 90, " s")
    result = headline.json()
    low, high = result["speedup_interval"]
    print(f"  {low:.3g} to {high:.3g} times as fast as {result['baseline']['strategy']}")
    for job in SMALL:
        picked, best = (
            taihusim("tune", "kmeans", *job, "--json", *more).json()["best"]["iteration_s"]
            for more in (["--top=1"], ["--exhaustive"])
        )
        report(f"{' '.join(job)}: the pick over exhaustive search", 100 * (picked / best - 1), 2, "%")


if __name__ == "__main__":
    main()
