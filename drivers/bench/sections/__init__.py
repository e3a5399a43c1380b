"""Each function here measures one section of the output and returns its Findings."""
