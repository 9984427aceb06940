from relic import core, table

assert core.answer() == 42
assert table.first() == 1
