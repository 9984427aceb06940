include "Tally/TallyOps.td"
