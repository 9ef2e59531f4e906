"""One reader for each source format. Each exposes `read(source: Source) -> Document`."""
