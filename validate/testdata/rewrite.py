"""Write every shard of a release again with pyarrow: rewrite.py RELEASE STYLE."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

release, style = Path(sys.argv[1]), sys.argv[2]
for shard in release.glob("data/*/*.parquet"):
    table = pq.read_table(shard)
    options = {}
    if style == "unusual":
        table = table.select(table.column_names[::-1])
        options = {"compression": "gzip", "row_group_size": 7, "data_page_version": "2.0", "use_dictionary": False}
    if style == "later":
        table = table.append_column("added_later", pa.array(["<REDACTED_USER>"] * len(table)))
    if style == "uneven" and shard.match("messages/data-00001.parquet"):
        table = table.append_column("note", pa.array([1] * len(table)))
    if style == "no_crc":
        table = table.select([name for name in table.column_names if not name.endswith("_crc32c")])
    if style == "null_subset" and shard.parent.name == "runs":
        subsets = pa.array([None, *table["subset"].to_pylist()[1:]])
        table = table.set_column(table.column_names.index("subset"), "subset", subsets)
    pq.write_table(table, shard, **options)
