"""The semidefinite relaxation of binary pairwise models, tightened by triplets and larger odd sets."""
