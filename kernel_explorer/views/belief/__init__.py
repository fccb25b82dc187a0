"""What a Gaussian process believes about f, drawn on the canvas."""
