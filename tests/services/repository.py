"""The commits and files that a fake service hosts."""

import hashlib


class Repository:
    def __init__(self):
        self.commits = {}
        self.branches = {}
        self.minutes = 0

    def commit(self, branch="main", on=None, message="Change", config=None, merges=None):
        parent = on or self.branches.get(branch)
        sha = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.minutes += 60
        self.commits[sha] = {
            "sha": sha,
            "parents": [each for each in (parent, merges) if each],
            "minutes": self.minutes,
            "message": message,
            "config": config or (parent and self.commits[parent]["config"]),
        }
        self.branches[branch] = sha
        return sha

    def line(self, ref):
        sha, found = self.branches.get(ref, ref), []
        while sha in self.commits:
            found.append(self.commits[sha])
            sha = next(iter(self.commits[sha]["parents"]), None)
        return found

    def merge_base(self, a, b):
        return next((each["sha"] for each in self.line(a) if each in self.line(b)), None)
