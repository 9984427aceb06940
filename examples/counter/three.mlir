counter.add 1
counter.add 2
