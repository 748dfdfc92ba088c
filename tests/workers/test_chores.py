import json

from tests.harness import Service
from tests.waiting import PATIENCE, eventually


def test_parts_that_redis_no_longer_admits_end_and_say_why(tmp_path):
    with Service(tmp_path, fits=False) as service:
        [worker], [referee], redis = service.workers, service.referees, service.redis.client
        eventually(lambda: worker.logged("worker started"), "the worker")
        redis.config_set("requirepass", "changed")
        redis.client_kill_filter(_type="normal")
        for part in (worker, referee):
            assert part.process.wait(PATIENCE) == 1
            lines = part.log_file.read_text().splitlines()
            events = [json.loads(line)["event"] for line in lines if line.startswith("{")]
            assert any(event.startswith("Redis refuses the password") for event in events)
