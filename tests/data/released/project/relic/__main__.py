from relic import ANSWER

assert ANSWER == 42
