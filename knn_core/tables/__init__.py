"""From a spreadsheet as people save it to an honest kNN result."""

from knn_core.tables.proposal import Proposal, propose
from knn_core.tables.reading.table import read_table

__all__ = ["Proposal", "propose", "read_table"]
