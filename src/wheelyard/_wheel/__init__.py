"""Reading, writing and measuring wheels, and the records that wheelyard keeps inside them."""
