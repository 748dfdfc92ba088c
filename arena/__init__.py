"""Pinochle Arena: the rules, the SDK, and all that the referee and the workers share."""
