"""Records a build's links, and lays them out again for a second run."""
