"""The pages under `/my`, on which entrants send in their bots and look after them."""

from arena.dashboard.my import bot, challenges, home, uploading

FORMS = [*home.FORMS, *bot.FORMS, *uploading.FORMS, *challenges.FORMS]
ROUTES = [*home.ROUTES, *bot.ROUTES, *challenges.ROUTES]
