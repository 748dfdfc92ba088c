"""A Celery worker: `python -m workers`. It schedules seasons, places fixtures and rates results."""
