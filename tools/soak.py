"""Writers install into one folder and are killed at random, while readers copy from it.

Every copy must be there and be of one version. Exits with 1 if any is not.
"""

import argparse
import json
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from fs_install import Entry, InstallError, copy_entry, install

NAMES = [f"entry-{number}" for number in range(6)]
FILES = ["a", "b", "sub/c", "sub/deep/d"]
FORK = multiprocessing.get_context("fork")


def install_version(folder: Path, version: str) -> None:
    files = dict.fromkeys([*FILES, f"only-in-{version}"], version.encode())
    install(folder, [Entry.folder(name, files) for name in NAMES])


def write_for_ever(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    while True:
        install_version(folder, str(rng.getrandbits(32)))
        time.sleep(rng.uniform(0, 0.1))


def read(folder: Path, copies: int, seed: int) -> tuple[Counter[str], set[str]]:
    """What became of each copy, and the versions that were seen."""
    rng, results, versions = random.Random(seed), Counter[str](), set()
    copy = folder.with_name(f"copy-{seed}")
    for _ in range(copies):
        shutil.rmtree(copy, ignore_errors=True)
        try:
            copy_entry(folder, rng.choice(NAMES), copy)
        except InstallError:
            results["missing"] += 1
            continue
        found = {str(p.relative_to(copy)): p.read_text() for p in copy.rglob("*") if p.is_file()}
        version = found.get("a", "")
        versions.add(version)
        whole = found == dict.fromkeys([*FILES, f"only-in-{version}"], version)
        results["whole" if whole else "mixed"] += 1
    return results, versions


def soak(folder: Path, writers: int, readers: int, copies: int, seed: int) -> Counter[str]:
    rng, results = random.Random(seed), Counter(whole=0, missing=0, mixed=0, failed_writers=0)

    def start_writer() -> multiprocessing.process.BaseProcess:
        process = FORK.Process(target=write_for_ever, args=(folder, rng.random()), daemon=True)
        process.start()
        return process

    def kill(process: multiprocessing.process.BaseProcess) -> None:
        process.kill()
        process.join()
        results["kills" if process.exitcode == -9 else "failed_writers"] += 1

    install_version(folder, "first")
    with ProcessPoolExecutor(readers, FORK) as pool:
        reads = [pool.submit(read, folder, copies // readers, seed + n) for n in range(readers)]
        running = [start_writer() for _ in range(writers)]
        while not all(future.done() for future in reads):
            time.sleep(rng.uniform(0, 0.06))
            kill(running.pop(rng.randrange(writers)))
            results["unfinished_seen"] += (folder / ".fs-install/journal").exists()
            running.append(start_writer())
        for process in running:
            kill(process)
    for future in reads:
        results.update(future.result()[0])
    results["versions"] = len(set().union(*(future.result()[1] for future in reads)))
    install_version(folder, "last")
    results["litter"] = len(list((folder / ".fs-install").iterdir())) - 2
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"writers": 8, "readers": 4, "copies": 10_000, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        results = soak(Path(scratch, "out"), **vars(parser.parse_args()))
    print(json.dumps(results))
    return int(any(results[fault] for fault in ("missing", "mixed", "failed_writers", "litter")))


if __name__ == "__main__":
    sys.exit(main())
