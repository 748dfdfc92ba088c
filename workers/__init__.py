"""A Celery worker: `python -m workers`. It does the tasks of `arena.service.tasks`."""
