"""Beat the SVM: lines of your own on the plane, measured against the optimum."""
