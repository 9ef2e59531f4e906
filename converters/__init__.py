"""Bytes in, bytes out: readers, writers and editors. Nothing here knows of storage or queues."""
