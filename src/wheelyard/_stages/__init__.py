"""One module a stage. Stages do not import each other; the pipeline connects them."""
