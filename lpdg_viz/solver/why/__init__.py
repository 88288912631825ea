"""Why a gap is there: because the labelling is wrong, or because the relaxation is loose."""
