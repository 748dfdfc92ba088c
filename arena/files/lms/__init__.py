"""The files of learning systems: Canvas, Moodle, Blackboard and Brightspace, and online forms.

`sheets` finds the people in a table, for `arena.files.roster` and for `gradebook`. `submissions`
reads a download of everybody's work. `matching` tells who on a class list a row or a file is.
"""
