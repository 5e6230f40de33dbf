from permgate.programs import builtin_catalog
from permgate.programs.catalog.examples import examples_in

EXAMPLES = [example for table in builtin_catalog().tables for example in examples_in(table)]
