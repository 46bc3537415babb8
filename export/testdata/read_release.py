"""Read the release in the current folder as its users would, and count the events that hold a text."""

import json
import re
import sys
from pathlib import Path

import datasets
import duckdb
import polars


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", Path(page).read_text(), re.DOTALL)
    assert found, f"{page} has no {language} example"
    return found


release = str(Path.cwd())
datasets.disable_progress_bars()
for name, size in json.loads(Path("manifest.json").read_text())["tables"].items():
    if size["rows"] == 0:
        assert name not in datasets.get_dataset_config_names(release), name
        continue
    shards = f"data/{name}/*.parquet"
    counts = {
        "datasets": len(datasets.load_dataset(release, name, split="records").to_list()),
        "streaming": sum(1 for _ in datasets.load_dataset(release, name, split="records", streaming=True)),
        "DuckDB": len(duckdb.sql(f"FROM '{shards}'").to_arrow_table()),
        "polars": polars.read_parquet(shards).height,
    }
    assert set(counts.values()) == {size["rows"]}, (name, size, counts)

assert duckdb.sql("SELECT bool_and(json_valid(event_json)) FROM 'data/events/*.parquet'").fetchone()[0]
for query in blocks("SCHEMA.md", "sql"):
    assert duckdb.sql(query).fetchall(), query
for page in ("README.md", "SCHEMA.md"):
    for example in blocks(page, "python"):
        names = {}
        exec(example, names)
    assert len(names["train"]) > 0, page

events = datasets.load_dataset(release, "events", split="records")
print(sum(sys.argv[1] in cell for cell in events["event_json"]), "events hold the text")
