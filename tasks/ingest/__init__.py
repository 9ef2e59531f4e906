"""The ingest job: one coordinator (`run`) plans and records, and many workers convert one file each (`file`)."""
