"""The containers that formats are packed in, opened under a budget."""
