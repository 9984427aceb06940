"""Runs the sidecar's kernel. With no GPU that raises an error, so this never skips."""

import minijit

# More numbers than one block has threads, and some that need all 64 bits.
left = [number << 40 for number in range(1000)]
right = list(range(-500, 500))
assert minijit.cuda.add(left, right) == [a + b for a, b in zip(left, right, strict=True)]
