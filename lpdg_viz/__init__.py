"""Find the best labelling of a Markov random field, and see where its linear programming relaxation is loose.

Build a model with `MRF` or `example`, then pass it to `solve`, `record` or `explore`. docs/api.md describes the whole
interface. To learn how the method works, read `lpdg_viz.reference`.

The public names are listed in `__init__.pyi`. Importing them does not import Streamlit.
"""

import lazy_loader

# A name is imported when it is first used, so that the command can start compiling before it imports the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
