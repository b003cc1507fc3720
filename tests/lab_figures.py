"""Every figure with a unit in the labs' prose, worked out from the machine, the paper and the runs.

Those in bold, and those in ```console blocks, have tests of their own.
"""

import csv
import re

from program import ROOT, run, taihusim

UNIT = r" (?:[num]?s|[kMGT]?B(?:/s)?|KiB|GHz|cycles|times|million|Gflop/s|Tflop)\b|%"
SCALES = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "million": 1e6, "%": 0.01, "KiB": 1024}
PREFIXES = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


def value_of(text):
    number, unit = re.match(r"([\d,.]+) ?(.*)", text).groups()
    return float(number.replace(",", "")) * SCALES.get(unit, PREFIXES.get(unit[:1], 1))


def quoted(folder):
    text = (folder / "README.md").read_text() + (folder / "solution" / "SOLUTION.md").read_text()
    prose = " ".join(re.sub(r"```.*?```|\*\*.*?\*\*", "", text, flags=re.S).split())
    return set(re.findall(rf"(?<![\w.,])\d[\d,]*(?:\.\d+)?(?:{UNIT})", prose))


def spent(mark, kind):
    return value_of(re.search(rf"^  {kind} +([\d.]+ \w+)", mark["messages"], re.M)[1])


def cycles_at(mark, file, code):
    """Of the line of a lab's file that has this code."""
    path = ROOT / "labs" / file
    number = next(i for i, line in enumerate(path.read_text().splitlines(), 1) if code in line)
    return value_of(re.search(rf"^  {path.name}:{number} +([\d,]+)", mark["messages"], re.M)[1])


def measured(level, d):
    rows = csv.DictReader(line for line in (ROOT / "published" / "sc18.csv").open() if line[0] != "#")
    (row,) = [row for row in rows if (row["figure"], row["level"], row["d"]) == ("7", level, d)]
    return float(row["seconds"])


def of_code(m, start, solved):
    hz, bandwidth, spawn, latency = m["cpe-clock"], m["dma-bandwidth"], m["spawn"], m["float-latency"]
    terms, load = 2048 * 32 * 32, m["memory-gap"]
    line, gap, partial = m["dma-transaction"] / bandwidth, m["dma-block-gap"], m["dma-short-put-gap"]
    put_line, sample = line * m["dma-turn"], m["dma-request-gap"] + partial + gap
    vector_terms, sum_line = 16384 * 32 * 32 / 64, ("kmeans/nearest.h", "sum +=")
    adding = cycles_at(start["reduce"], "reduce/host.c", "+=") / (64 * 1056)
    samples = 512 * 4096 * 4
    first_tile = samples / 8 / bandwidth
    work = solved["overlap"]["time_s"] - spawn - first_tile
    table, link = (64 * 96 + 64) * 4, m["network-bandwidth"]
    message = m["mpi-handshake"] + m["mpi-send-overhead"]
    own = sum(cycles_at(solved["mpi"], "mpi/own.h", code) for code in ("athread_join", "+= samples")) / hz
    add = (spent(start["mpi"], "compute") - spent(solved["mpi"], "compute")) / 31
    grid, block = 1024 * 512 * 4, 32 * 32 * 4
    return {
        "cores": {
            "1.45 GHz": hz, "64 KiB": m["ldm"], "4 B": 4, "6 cycles": m["mpe-float-latency"],
            "177 cycles": m["memory-latency"],
            "10.7 ns": load, "2.1 million": terms, "4.2 million": 2 * terms,
            "8.7 ms": terms * m["mpe-float-latency"] / hz,
            "8 ms": 2 * terms / 64 * m["memory-latency"] / hz, "45 ms": 2 * terms * load,
            "1.42 ms": 64 * 2080 * load, "23 us": spawn, "0.2 ms": spent(solved["cores"], "compute"),
        },
        "dma": {
            "11 ns": m["dma-request-gap"], "128 B": m["dma-transaction"], "64 B": m["dma-transaction"] / 2,
            "4.8 ns": line, "9 ns": gap, "7.6 ns": put_line, "20 ns": partial, "4 B": 4, "65,536 B": m["ldm"],
            "40 ns": sample, "5.3 ms": 131072 * sample, "155 ns": 32 * line,
            "39 ns": 4 * put_line + gap, "199 us": 1024 * (32 * line + 4 * put_line + gap), "23 us": spawn,
            "72 ns": 3 * put_line + 2 * partial + gap, "120 us": spent(solved["dma"], "compute"),
            "22 times": start["dma"]["time_s"] / solved["dma"]["time_s"],
        },
        "vectors": {
            "86%": cycles_at(start["vectors"], *sum_line) / hz / (start["vectors"]["time_s"] - spawn),
            "7 cycles": latency, "4 cycles": m["load-latency"], "16 B": 4 * m["lanes-f32"],
            "1.27 ms": vector_terms * latency / hz, "1.66 ms": spent(start["vectors"], "compute"),
            "316 us": vector_terms / m["lanes-f32"] * latency / hz, "8 cycles": 2 * 16 / m["lanes-f32"],
            "90 us": 2 * vector_terms / m["lanes-f32"] / hz, "241 us": spent(solved["vectors"], "compute"),
            "92 us": spent(solved["vectors"], "memory"),
        },
        "reduce": {
            "11 cycles": m["register-latency"], "8 cycles": adding, "373 us": 64 * 1056 * adding / hz,
            "50 cycles": 50, "10 us": (264 + 14) * 50 / hz,  # the question supposes it
        },
        "overlap": {
            "26.5 GB/s": bandwidth, "590 us": work, "23 us": spawn, "4 B": 4, "8.4 MB": samples,
            "317 us": samples / bandwidth, "929 us": samples / bandwidth + work + spawn,
            "652 us": solved["overlap"]["time_s"],
        },
        "mend": {"65,536 B": m["ldm"]},
        "mpi": {
            "24.8 kB": table, "6 GB/s": link, "2 KiB": m["mpi-eager-limit"], "10 us": message, "150 us": own,
            "5.4 us": add, "4 us": table / link, "0.87 ms": 62 * (message + table / link),
            "1.19 ms": 62 * (message + table / link) + 31 * add + own, "397 kB": 16 * table,
            "66 us": 16 * table / link, "776 B": table / 32, "12 kB": 16 * table / 32,
            "155 times": solved["mpi"]["terms_per_s"] / start["cores"]["terms_per_s"],
        },
        "stencil": {
            "2.1 MB": grid, "26.5 GB/s": bandwidth, "65,536 B": m["ldm"], "8.4 MB": 4 * grid, "23 us": spawn,
            "317 us": 4 * grid / bandwidth, "4.5 MB": (1 + 18 / 16) * grid, "12.5%": 2 / 16, "264 B": 66 * 4,
            "168 us": (1 + 18 / 16) * grid / bandwidth, "4.7%": 130 * 66 / (128 * 64) - 1,
            "128 B": m["dma-transaction"],
        },
        "product": {
            "128 B": 32 * 4, "4.8 ns": line, "1.45 GHz": hz, "4.46 MB": 64 * 17 * block,
            "168 us": 64 * 17 * 32 * line, "30 us": 64 * 3 * 32 * line, "786 kB": 64 * 3 * block,
            "45 us": 32 * 32 * 256 / m["lanes-f32"] / hz, "75 us": spent(solved["product"], "compute"),
        },
    }


def of_prediction(m):
    hz, bandwidth, port = m["cpe-clock"], m["dma-bandwidth"], m["dma-port-bandwidth"]
    gap, latency = m["dma-request-gap"], m["dma-latency"]
    label = m["dma-short-put-gap"] + m["dma-block-gap"]
    labels = 256 / bandwidth * m["dma-turn"] + m["dma-block-gap"]
    tile = 2048 / bandwidth + labels
    shared = run("kmeans", "--shape", "100000x1024", "-k", 64, "--strategy", "level2",
                 "--schedule", "cpe-split=1:64:1")["breakdown_s"]
    work = (shared["compute"] + shared["register"]) / 25000
    each, read = 64 * 4096 / bandwidth, 4096 / port + latency
    burst = m["register-latency"] + 1  # of as many messages as a queue holds
    trips = 2 * (4096 / m["register-message"] * burst / m["register-queue"] + 18) / hz
    moved = [
        run("kmeans", "--shape", "100000x28", "-k", k, "--strategy", level)["bytes"]["dma"]
        for k, level in ((256, "level1"), (512, "level2"))
    ]
    narrow, wide = 2473 * 1680 * 4 * 1536, 2473 * 816 * 4 * 2048
    link, local, half = m["network-bandwidth"], m["mpi-local-bandwidth"], 2000 * 4096 * 4 / 2
    between, node, inside = 1024 * half / (m["uplinks"] * link), 4 * half / link, 4 * 1.5 * half / local
    flops, peak = 2 * 1265723 * 2000 * 4096, 64 * 2 * m["lanes-f32"] * hz
    return {
        "requests": {
            "26.5 GB/s": bandwidth, "11.4 ns": gap, "10.8 GB/s": port, "0.36 us": latency, "360 ns": latency,
            "128 B": 128, "32,768 B": 32768, "0.34 GB/s": 128 / (128 / port + latency), "29 ns": label,
            "3.39 us": 32768 / port + latency, "9.7 GB/s": 32768 / (32768 / port + latency),
            "11.2 GB/s": 128 / gap, "33 times": (128 / port + latency) / gap, "302 B": gap * bandwidth,
            "26 ms": 640000 * (gap + label), "2,048 B": 64 * 8 * 4, "77 ns": 2048 / bandwidth,
            "24 ns": labels, "1.0 ms": 10000 * tile, "25 times": 64 * (gap + label) / tile,
        },
        "buses": {
            "32 B": m["register-bandwidth"] / hz, "1.45 GHz": hz, "11 cycles": m["register-latency"],
            "3.0 us": work, "4,096 B": 1024 * 4, "9.9 us": each, "322 ms": 25000 * (each + work),
            "10.8 GB/s": port, "0.36 us": latency, "0.74 us": read, "0.55 us": trips,
            "107 ms": 25000 * (read + trips + work), "0.39 us": label + latency,
            "9.7 ms": 25000 * (label + latency), "18 times": each / trips, "12 cycles": burst,
        },
        "ldm": {
            "4 B": 4, "8 B": 8, "65,536 B": m["ldm"], "228 B": 8 * 28 + 4, "58,488 B": 256 * 228 + 120,
            "34,320 B": 150 * 228 + 120, "11.2 MB": 100000 * 28 * 4, "12 MB": moved[1] - moved[0],
            "786 kB": 196608 * 4, "12 kB": 196608 * 4 / 64,
        },
        "dips": {
            "1.27 s": measured("2", "1536"), "0.97 s": measured("2", "2048"), "26.5 GB/s": bandwidth,
            "60,416 B": m["ldm"] - 5120, "0.96 s": narrow / bandwidth, "0.62 s": wide / bandwidth,
            "13.1 TB": 512 * narrow, "8.5 TB": 512 * wide,
        },
        "tree": {
            "6 GB/s": link, "32.8 MB": 2 * half, "4.5 GB/s": local, "16.4 MB": half, "44 ms": between,
            "11 ms": node, "66 ms": 2 * (between - node), "16 kB": half / 1024, "43 us": between / 1024,
            "22 ms": inside, "55 ms": between + node, "110 ms": 2 * (between + node),
            "27 ms": inside + node / 2, "54 ms": 2 * inside + node,
        },
        "schedule": {
            "1.85 s": measured("3", "4096"), "742 Gflop/s": peak, "40%": m["blocked-efficiency"], "10%": 0.1,
            "20.7 Tflop": flops, "55 ms": flops / 512 / peak, "64 times": 64,
            "137 ms": flops / 512 / peak / m["blocked-efficiency"],
            "164 ms": 1.2 * flops / 512 / peak / m["blocked-efficiency"],
        },
    }


def worked_out(marked):
    """`marked` has the marks of each lab's starting code and of its solution."""
    keys = re.findall(r"^([\w-]+)=(\d.*)", taihusim("platform", "--keys").stdout, re.M)
    machine = {key: value_of(text) for key, text in keys}
    start, solved = ({name: marks[i] for name, marks in marked.items()} for i in (0, 1))
    return of_code(machine, start, solved) | of_prediction(machine)
