"""Other programs, run under limits."""
