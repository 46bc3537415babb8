"""Write Parquet files as another tool would, with the tokens on standard input planted in them."""

import gzip
import hashlib
import json
import sys
import zlib
from pathlib import Path

import duckdb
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

# Each file has one binary cell, with the first token in it.
secret = f"use {tokens[0]} here".encode()
deflate = zlib.compressobj(wbits=-15)
for name, cell in {
    "utf-16": secret.decode().encode("utf-16"),
    "utf-16-be": secret.decode().encode("utf-16-be"),
    "utf-16-chinese": ("密钥 " + secret.decode()).encode("utf-16-le"),
    "utf-32": secret.decode().encode("utf-32"),
    "zlib": zlib.compress(secret * 2),
    "deflate": deflate.compress(secret * 2) + deflate.flush(),
    "brotli": pa.compress(secret * 2, "brotli", asbytes=True),
    "zstd": pa.compress(secret * 2, "zstd", asbytes=True),
}.items():
    pq.write_table(pa.table({"cell": [cell]}), out / f"cell-{name}.parquet")

# These hold nothing to find, and nothing that cannot be read.
starts = [b"\x1f\x8b", b"\x1f\x8b\x08\x00", b"\x28\xb5\x2f\xfd", b"\xff\xd8\xff", b"\x78\x9c", b"\xff\xfe"]
hashes = [(starts[i % 6] + hashlib.sha256(str(i).encode()).digest())[:32] for i in range(3000)]
ids = pa.table({"sha256": hashes, "uuid": pa.array([value[:16] for value in hashes], pa.uuid())})
pq.write_table(ids, out / "clean-ids.parquet")
ring = ", ".join(f"{i % 50 * 1.37} {i % 50 * i % 50 / 3}" for i in range(51))
shapes = [
    "POINT (1.5 2.5)",
    f"POLYGON (({ring}))",
    f"GEOMETRYCOLLECTION Z (POINT Z (1 2 3), LINESTRING Z (0 0 0{', 1.1 2.2 3.3' * 9}))",
]
for version in ["V1", "V2"]:
    target = f"'{out}/clean-geometry-{version}.parquet' (GEOPARQUET_VERSION '{version}')"
    duckdb.execute(f"COPY (SELECT unnest(?)::GEOMETRY AS shape) TO {target}", [shapes])
