# /// script
# dependencies = ["nox", "wheelyard @ file:../.."]
# ///
import wheelyard

wheelyard.add_sessions()
