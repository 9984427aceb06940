"""Random graphs of libraries do the same raw and repaired. `support.graphs` runs more seeds."""

from support import graphs


def test_a_repair_keeps_what_a_random_graph_does_or_refuses(tmp_path, context, needs):
    needs("g++")
    host = graphs.make_host(tmp_path)
    outcomes = []
    for seed in range(12):
        (tmp_path / str(seed)).mkdir()
        outcomes.append(graphs.trial(seed, tmp_path / str(seed), host, context))
    assert outcomes.count("agrees") >= 8  # Refusing everything would pass otherwise.
