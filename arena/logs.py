"""The service's log: one JSON object a line, or plain lines on a terminal."""

import logging
import sys
from collections.abc import Callable

import structlog

from arena.errors import ArenaError, first_of


def run_part(part: str, main: Callable[[], object]) -> None:
    """Run a process of the service. If it cannot start or go on, its log's last line says why."""
    _start_logging(part)
    try:
        main()
    except (ArenaError, ExceptionGroup) as error:
        if not isinstance(cause := first_of(error), ArenaError):
            raise
        structlog.get_logger().error(str(cause))
        sys.exit(1)


def _start_logging(part: str) -> None:
    """Send this process's log, and that of its libraries, to standard error."""
    stamps: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        lambda _logger, _level, entry: {**entry, "part": part},
    ]
    render: list[structlog.typing.Processor] = (
        [structlog.dev.ConsoleRenderer(repr_native_str=True)]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    structlog.configure(
        processors=[*stamps, *render],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *render],
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)
