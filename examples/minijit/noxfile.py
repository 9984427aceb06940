# /// script
# dependencies = ["nox", "wheelyard @ file:..%2F.."]
# ///
# With a plain slash, pip would take that whole requirement for a path to this folder.
import wheelyard

wheelyard.add_sessions()
