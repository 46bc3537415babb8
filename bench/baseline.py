"""What a researcher would use instead of the exporter, on the same run directories.

    baseline.py duckdb RUNS OUT JOBS   one SQL statement a table
    baseline.py python RUNS OUT JOBS   orjson, re and pyarrow, one process a job
    baseline.py logs RUNS OUT JOBS     the same for a batch of mini-swe-agent

Each does less than an export: only the two event tables and the prompts, three
patterns, no allowlist and no checks. All need run files that are sound JSON.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from multiprocessing import Pool
from pathlib import Path

PATTERNS = {
    r"(?:sk-[A-Za-z0-9_-]{20,}|hf_[A-Za-z0-9]{30,}|gh[pousr]_[A-Za-z0-9]{36,}|AKIA[A-Z0-9]{16})": "<KEY>",
    r"/(?:home|Users)/[A-Za-z0-9._-]+": "<HOME>",
    r"https?://(?:localhost|host\.docker\.internal|10\.[0-9.]+|192\.168\.[0-9.]+)(?::[0-9]+)?/v1": "<URL>",
}
COMPILED = [(re.compile(pattern), marker) for pattern, marker in PATTERNS.items()]
FILES = ("events.jsonl", "trajectory.json", "state.json", "prompt.md")
RUNS_PER_SHARD = 25

Tables = dict[str, list[dict[str, object]]]


def complete_runs(runs: Path) -> list[Path]:
    folders = [*runs.glob("*/*/initial"), *runs.glob("*/*_to_*/*/*/r[0-9][0-9]")]
    return sorted(f for f in folders if all((f / name).is_file() for name in FILES))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def scrub(value: object) -> object:
    if isinstance(value, str):
        for pattern, marker in COMPILED:
            value = pattern.sub(marker, value)
        return value
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if isinstance(value, dict):
        return {key: scrub(item) for key, item in value.items()}
    return value


def write_shard(number: int, folders: list[Path], out: Path) -> None:
    import orjson

    tables: Tables = {"events": [], "trajectories": [], "handoffs": []}
    for folder in folders:
        run_id = str(folder)
        events = map(orjson.loads, (folder / "events.jsonl").read_bytes().splitlines())
        native = orjson.loads((folder / "trajectory.json").read_bytes())
        for table, records in (("events", events), ("trajectories", native)):
            tables[table] += [
                {"run_id": run_id, "event_index": i, "event_json": orjson.dumps(scrub(record)).decode()}
                for i, record in enumerate(records)
            ]
        model = orjson.loads((folder / "state.json").read_bytes())["agent"]["llm"]["model"]
        prompt = scrub((folder / "prompt.md").read_text(encoding="utf-8"))
        tables["handoffs"].append({"run_id": run_id, "model": model, "prompt": prompt})
    write_tables(number, tables, out)


def write_log_shard(number: int, files: list[Path], out: Path) -> None:
    import orjson

    tables: Tables = {"runs": [], "trajectories": []}
    for file in files:
        log = orjson.loads(file.read_bytes())
        run_id, info = log["instance_id"], log["info"]
        tables["trajectories"] += [
            {"run_id": run_id, "event_index": i, "event_json": orjson.dumps(scrub(message)).decode()}
            for i, message in enumerate(log["messages"])
        ]
        model = info["config"]["model"]["model_name"]
        tables["runs"].append({"run_id": run_id, "model": model, "patch": scrub(info["submission"])})
    write_tables(number, tables, out)


def write_tables(number: int, tables: Tables, out: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    for table, rows in tables.items():
        path = out / f"{table}-{number:05}.parquet"
        pq.write_table(pa.Table.from_pylist(rows), path, compression="zstd", compression_level=3)
        checksum(path)


def in_shards(write: Callable[[int, list[Path], Path], None], runs: list[Path], out: Path, jobs: int) -> None:
    shards = [(n, runs[n : n + RUNS_PER_SHARD], out) for n in range(0, len(runs), RUNS_PER_SHARD)]
    with Pool(jobs) as pool:
        pool.starmap(write, shards, 1)


def with_duckdb(folders: list[Path], out: Path, jobs: int) -> None:
    import duckdb

    def quoted(text: object) -> str:
        return "'" + str(text).replace("'", "''") + "'"

    def scrubbed(column: str) -> str:
        for pattern, marker in PATTERNS.items():
            column = f"regexp_replace({column}, {quoted(pattern)}, {quoted(marker)}, 'g')"
        return column

    def files(name: str) -> str:
        return "[" + ", ".join(quoted(folder / name) for folder in folders) + "]"

    def records(name: str, layout: str) -> str:
        return f"read_json_objects({files(name)}, format='{layout}', filename=true)"

    queries = {
        "events": f"{scrubbed('json::VARCHAR')} FROM {records('events.jsonl', 'nd')}",
        "trajectories": f"{scrubbed('json(json)::VARCHAR')} FROM {records('trajectory.json', 'array')}",
        "handoffs": f"{scrubbed('content')} FROM read_text({files('prompt.md')})",
    }
    database = duckdb.connect(config={"threads": jobs, "temp_directory": f"{out}.spill"})
    for table, query in queries.items():
        path = out / f"{table}.parquet"
        database.sql(f"COPY (SELECT filename, {query}) TO {quoted(path)} (FORMAT parquet, COMPRESSION zstd)")
        checksum(path)


def main() -> None:
    if len(sys.argv) != 5 or sys.argv[1] not in ("duckdb", "python", "logs"):
        sys.exit(__doc__)
    method, runs, out, jobs = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4])
    out.mkdir(parents=True)
    if method == "duckdb":
        with_duckdb(complete_runs(runs), out, jobs)
    elif method == "python":
        in_shards(write_shard, complete_runs(runs), out, jobs)
    else:
        in_shards(write_log_shard, sorted(runs.glob("*/*.traj.json")), out, jobs)


if __name__ == "__main__":
    main()
