"""The queue that spans machines: Celery on Redis, with job records and schedules in the same Redis."""
