from types import SimpleNamespace

from referee.hall import Hall


async def test_a_bot_may_connect_in_the_middle_of_a_scrape():
    hall = Hall("here:1")

    class Interrupting:
        """Does what the loop's thread may do while the scraping thread looks at a link."""

        @property
        def ticket(self):
            hall.links["newcomer"] = SimpleNamespace(ticket=None)

    hall.links["first"] = Interrupting()

    def bots():
        [metric] = [each for each in hall.metrics.collect() if each.name == "arena_referee_bots"]
        return metric.samples[0].value

    assert [bots(), bots()] == [1, 2]
