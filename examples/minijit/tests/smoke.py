"""Compiles and runs a function, through the module and through the tool."""

import math
import subprocess

import minijit

FACTORIAL = """
func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %end = arith.addi %n, %one : i64
  %result = scf.for %i = %one to %end step %one iter_args(%product = %one) -> i64 : i64 {
    %next = arith.muli %product, %i : i64
    scf.yield %next : i64
  }
  return %result : i64
}
"""

assert minijit.run(FACTORIAL, "factorial", 20) == math.factorial(20)
printed = subprocess.check_output(["minijit", "-", "factorial", "5"], input=FACTORIAL, text=True)
assert printed == "120\n"
if minijit.cuda.available():
    assert minijit.cuda.add([1, 2, 3], [10, 20, 30]) == [11, 22, 33]
