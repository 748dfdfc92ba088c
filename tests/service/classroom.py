"""A course on the stage, with its students by their first names."""

from dataclasses import replace

from arena.rules import GAMES
from arena.service.access import ORGANISER, identify, new_token
from arena.service.assignments import assignments
from arena.service.people import courses, roster
from arena.store.upload_folder import UploadFolder
from arena.v1.assignments_pb2 import AssignmentName, AssignmentSettings, CreateAssignmentRequest
from arena.v1.roster_pb2 import RosterRow
from arena.wire.plain import plain
from tests.service.stage import upload

EASY = {"name": "easy", "steps": [{"percent": 1, "points": 10}]}
"""Bots on the stage all play alike, and so win about half their games."""


class Classroom:
    def __init__(self, stage, folder, name):
        self.stage, self.store, self.name = stage, stage.store, name
        self.folder, self.tokens = UploadFolder(folder), {}

    async def open(self, team_size=0, **teams):
        await courses.create(self.store, self.name, team_size)
        await self.enrol(**teams)
        return self

    async def enrol(self, **teams):
        """Returns the notes."""
        rows = [
            RosterRow(name=name, email=f"{name}@example.org", team=team, token=new_token())
            for name, team in teams.items()
        ]
        report = await roster.import_all(self.store, rows, "", "secret", self.name)
        self.tokens |= {row.name: row.token for row in rows}
        return list(report.notes)

    async def caller(self, name):
        return await identify(self.store, self.tokens[name])

    async def bot(self, name):
        students = await roster.students(self.store, self.name)
        return next(bot for person, bot in students if person.name == name)

    async def submit(self, name, content="1"):
        return await upload(self.store, (await self.bot(name)).id, content)

    async def assign(self, name="work", game="two-handed", seconds=10, **settings):
        settings = {"deadline": self.stage.clock() + seconds + 0.5, "baselines": [EASY]} | settings
        request = CreateAssignmentRequest(name=name, course=self.name, settings=settings)
        rules = replace(GAMES[game], name="short", max_deals=1)
        made = await assignments.create(self.store, self.folder, request, rules)
        for baseline in made.baselines:
            await upload(self.store, baseline.bots[0])
        return made

    def named(self, name="work"):
        return AssignmentName(name=name, course=self.name)

    async def change(self, **settings):
        await assignments.update(
            self.store, self.folder, self.named(), AssignmentSettings(**settings)
        )

    async def marks(self, name="work"):
        found = await assignments.marks(self.store, ORGANISER, self.named(name))
        return {mark.name: plain(mark) for mark in found}

    async def play_out(self, seconds=0):
        """Let that time pass, and then play all that can be played."""
        stage, played = self.stage, None
        stage.clock.seconds += seconds
        while played != (played := await self.store.results.count()):
            await stage.runner(slots=4)
            await stage.connect(())
            for course in await self.store.courses.all():
                await self.store.assignments.look_again(course.id)
            await stage.work()
            await stage.finish_all()
