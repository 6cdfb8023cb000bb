"""The one reader and the one writer of tables: CSV, TSV, Excel, JSON, JSON Lines and Parquet."""
