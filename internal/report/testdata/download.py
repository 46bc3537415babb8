"""Rewrite a release's runs as a download of the published dataset: fewer columns, inferred types."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS = [
    "run_id", "instance_id", "subset", "role", "predecessor", "successor", "initial_run_id", "checkpoint_id",
    "checkpoint_kind", "handoff_view", "attempt", "has_validation", "validation_passed", "has_run_error",
    "agent_events", "prompt_tokens", "completion_tokens", "agent_seconds", "summary_json", "validation_json",
    "source_summary_sha256",
]  # fmt: skip

out = Path(sys.argv[2], "data", "runs")
out.mkdir(parents=True)
runs = pq.read_table(Path(sys.argv[1], "data", "runs"), columns=COLUMNS).to_pylist()[::-1]
# The predecessors' own file has columns of nulls alone, which get no type.
pq.write_table(pa.Table.from_pylist([r for r in runs if r["role"] == "initial"]), out / "first.parquet")
takeovers = [r for r in runs if r["role"] == "takeover"]
pq.write_table(pa.Table.from_pylist(takeovers[::2]), out / "records-00000-of-00002.parquet")
# By way of pandas, whole numbers with a null among them become floats.
pq.write_table(pa.Table.from_pandas(pa.Table.from_pylist(takeovers[1::2]).to_pandas()), out / "records 2.parquet")
