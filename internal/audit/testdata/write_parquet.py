"""Write Parquet files as another tool would, with the tokens on standard input planted in them."""

import gzip
import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

out = Path(sys.argv[1])
tokens = sys.stdin.read().split()

rows = [
    {
        "run_id": f"run-{i}",
        "messages": [
            {"role": "user", "parts": [{"text": "hello"}]},
            {"role": "tool", "parts": [{"text": json.dumps({"output": f"$ env\n{token}\n"})}]},
        ],
    }
    for i, token in enumerate(tokens)
]
for codec in ["zstd", "snappy", "gzip", "brotli", "lz4", "none"]:
    pq.write_table(pa.Table.from_pylist(rows), out / f"{codec}.parquet", compression=codec, row_group_size=7)

odd = pa.table(
    {
        "api_key": [tokens[0][4:]],
        "packed": [gzip.compress(tokens[1].encode())],
        "archive": [b"PK\x03\x04" + bytes(range(128, 256))],
        "env": pa.array([[("AWS_SECRET_ACCESS_KEY", tokens[2][4:] + "Zq7x")]], pa.map_(pa.string(), pa.string())),
        "llm": [{"base_url": "https://llm.some-lab.edu/x", "extra_headers": {"X-Lab": tokens[4][4:]}}],
    },
    metadata={"command": f"upload --with {tokens[3]}"},
)
pq.write_table(odd, out / "odd.parquet")
