"""The `arena` command. It reads arguments, calls the library and prints; nothing else.

`tree` lists the commands, which are in the packages here. The modules are what they share.
"""
