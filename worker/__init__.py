"""Where a job runs: the sandbox, the queues and their records."""
