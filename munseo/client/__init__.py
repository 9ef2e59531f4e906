"""Submit jobs from Python."""
