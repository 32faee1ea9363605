"""Error control: which clusters are solved together, with how many substeps, and whether the result is kept."""
