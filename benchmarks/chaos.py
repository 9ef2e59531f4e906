"""Ingest from S3 on Celery while workers, the producer and Redis are killed and S3 is paused.

Passes if every source ends with exactly one manifest line, and every output equals that of a quiet run.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from tests.support.commands import Commands, manifest, write_files
from tests.support.hwpx import hwpx, table
from tests.support.servers import RedisServer, SeaweedServer

_WORKERS = 2
_COMPARED = ("status", "sha256", "sourceFormat", "outputs", "warnings", "error")


class Verdict(NamedTuple):
    blows: Counter[str]
    seconds: float
    conversions: int  # more than the documents by the work that was done again
    differences: list[str]


def documents(count: int, chance: random.Random) -> dict[str, bytes]:
    """Every fiftieth is cut short, so that failures are accounted for too."""
    made = {}
    for number in range(count):
        paragraphs = [f"제{line}조 문서 {number}의 {chance.random()}" for line in range(chance.randint(1, 60))]
        data = hwpx(*paragraphs, table([["번호", "값"], [str(number), "가"]]))
        made[f"{number % 7}/공고 {number}.hwpx"] = data[:300] if number % 50 == 49 else data
    return made


class Storm:
    def __init__(self, commands: Commands, redis: RedisServer, s3: Any, bucket: str, chance: random.Random) -> None:
        self._commands, self._redis, self._s3, self._chance = commands, redis, s3, chance
        self._ingest = ("ingest", f"s3://{bucket}/in", f"s3://{bucket}/out", "--json")
        self._workers = [commands.worker(slots=1) for _ in range(_WORKERS)]
        self.producer: Any = commands.start(*self._ingest)
        self.conversions = 0

    def blows(self) -> list[Callable[[], None]]:
        return [self.kill_worker, self.kill_producer, self.kill_redis, self.wipe_redis, self.pause_s3]

    def kill_worker(self) -> None:
        _kill(self._workers.pop(self._chance.randrange(_WORKERS)))
        self._workers.append(self._commands.start("worker", "--workers", 1))

    def kill_producer(self) -> None:
        _kill(self.producer)
        self.producer = self._commands.start(*self._ingest)

    def kill_redis(self) -> None:
        self._redis.kill()
        time.sleep(self._chance.uniform(0.5, 3))
        self._redis.start()

    def wipe_redis(self) -> None:
        self.conversions = self.converted()
        with self._redis.client() as client:
            client.flushall()

    def pause_s3(self) -> None:
        self._s3.pause()
        time.sleep(self._chance.uniform(1, 5))
        self._s3.resume()

    def converted(self) -> int:
        with self._redis.client() as client:
            tallies = client.hgetall("munseo:tallies")
        return self.conversions + sum(int(count) for name, count in tallies.items() if name.endswith(b"|jobs"))


def weather(folder: Path, s3: Any, count: int, rounds: int, seed: int) -> Verdict:
    """Each round deals every kind of blow once, spread over the run's progress. `s3` is in the environment."""
    chance, bucket, client = random.Random(seed), s3.new_bucket(), s3.client()
    files = documents(count, chance)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda key: client.put_object(Bucket=bucket, Key=f"in/{key}", Body=files[key]), files))
    write_files(folder / "in", files)
    Commands(folder, module="munseo").run("ingest", "in", "quiet")

    dealt: Counter[str] = Counter()
    with (
        RedisServer(folder / "redis", aof=True) as redis,
        Commands(folder, module="munseo", broker_url=redis.url, roots=f"s3://{bucket}") as commands,
    ):
        storm = Storm(commands, redis, s3, bucket, chance)
        started = time.monotonic()
        blows = storm.blows() * rounds
        chance.shuffle(blows)
        for number, blow in enumerate(blows, 1):
            while storm.converted() < count * number / (len(blows) + 2) and storm.producer.poll() is None:
                time.sleep(0.05)
            if storm.producer.poll() is None:
                blow()
                dealt[blow.__name__] += 1
        storm.producer.wait()
        seconds, conversions = time.monotonic() - started, storm.converted()
    return Verdict(dealt, seconds, conversions, _differences(folder / "quiet", client, bucket))


def _differences(quiet: Path, client: Any, bucket: str) -> list[str]:
    def fetch(key: str) -> bytes:
        return bytes(client.get_object(Bucket=bucket, Key=f"out/{key}")["Body"].read())

    expected = manifest(quiet)
    lines = [json.loads(line) for line in fetch("_munseo/manifest.jsonl").splitlines()]
    counted = Counter(line["source"] for line in lines)
    found = [f"{source} has {counted[source]} lines" for source in {*expected, *counted} if counted[source] != 1]
    for line in lines:
        if any(line.get(field) != expected.get(line["source"], {}).get(field) for field in _COMPARED):
            found.append(f"{line['source']} has another line: {line}")
        else:
            found += [f"{key} differs" for key in line["outputs"] if fetch(key) != (quiet / key).read_bytes()]
    return found


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, SeaweedServer(Path(folder, "s3")) as s3:
        os.environ.update(s3.environment)
        verdict = weather(Path(folder), s3, arguments.documents, arguments.rounds, arguments.seed)
    print(f"{arguments.documents} documents in {verdict.seconds:.0f} s, {verdict.conversions} conversions")
    print(f"blows: {dict(verdict.blows)}")
    print(*verdict.differences, f"{len(verdict.differences)} differences from the quiet run", sep="\n")
    return int(bool(verdict.differences))


if __name__ == "__main__":
    sys.exit(main())
