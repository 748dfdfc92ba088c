"""A sound bot whose matches cannot end before a test has struck.

After a match's first deal it crawls, for as long as the file that BRAKE names exists.
"""

import os
import time
from pathlib import Path

from sample_bots import Greedy


class Braked(Greedy):
    def move(self, view):
        if (self.sitting.game, view.deal_number) > (1, 1) and Path(os.environ["BRAKE"]).exists():
            time.sleep(0.1)
        return super().move(view)
