"""Practice games: a person against bots. They are no matches, so nothing rates or counts them."""
