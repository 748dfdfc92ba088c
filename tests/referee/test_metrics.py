from types import SimpleNamespace

from referee.tables.live_tables import LiveTables
from referee.tables.metrics import Metrics


async def test_a_bot_may_connect_in_the_middle_of_a_scrape():
    live = LiveTables("here:1")

    class Interrupting:
        """Does what the loop's thread may do while the scraping thread looks at a link."""

        @property
        def ticket(self):
            live.links["newcomer"] = SimpleNamespace(ticket=None)

    live.links["first"] = Interrupting()

    def bots():
        [metric] = [each for each in Metrics(live).collect() if each.name == "arena_referee_bots"]
        return metric.samples[0].value

    assert [bots(), bots()] == [1, 2]
