"""`wheelyard init`: reads the release that a project already has, and writes its config.

Nothing of the project's is run. `last_release` says what must come out. `workflows` and `shell`
trace what its CI would do, `release` picks out the jobs that build the wheel, and `steps` accounts
for each of their steps. `survey` has one reader for each part of the table.
"""
