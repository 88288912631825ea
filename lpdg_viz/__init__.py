"""See where a MAP-MRF relaxation is loose, and close the gap. docs/api.md describes this interface.

The public names are listed in `__init__.pyi`. Importing them does not import Streamlit.
To learn how the method works, read `lpdg_viz.reference`.
"""

import lazy_loader

# A name is imported when it is first used, so that the command can start compiling before it imports the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
