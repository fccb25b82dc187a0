"""What the machines share: the way from points to outputs, through the solvers, to a Fit."""
