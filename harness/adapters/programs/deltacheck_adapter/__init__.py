"""What the Python adapters share: the message loop, and expressions as SQL or as values."""

from .expressions import Dialect, literal_value
from .loop import Adapter, BrokenPromise, Json, Skip, serve

__all__ = ["Adapter", "BrokenPromise", "Dialect", "Json", "Skip", "literal_value", "serve"]
